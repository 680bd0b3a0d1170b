import { addAbortSignal, Readable } from "node:stream";
import { toReadable } from "../base/http/fetch.ts";
import { type Answer, header, type Incoming } from "../base/http/message.ts";
import { parseTarget } from "../base/http/paths.ts";
import { SECOND } from "../base/util/time.ts";
import { KIB } from "../base/util/units.ts";
import type { Caller } from "../domain/customers/caller.ts";
import { openCall } from "../gateway/call.ts";
import { answerCall } from "../gateway/pipeline.ts";
import type { Runtime } from "../runtime/runtime.ts";

const MAX_SHOWN_BYTES = 64 * KIB;
const MAX_STREAM_MS = 30 * SECOND;

export interface TrialRequest {
  method: string;
  /** Path and query, with the mount. */
  target: string;
  key?: string;
  body?: string;
  contentType: string;
}

/** One real call through the pipeline, as `caller`. Of the operator's own request, only where it came from is kept. */
export async function sendAs(runtime: Runtime, caller: Caller, request: TrialRequest, from: Incoming) {
  const { method, target, key, contentType } = request;
  const bytes = request.body ? Buffer.from(request.body) : null;
  const headers = {
    host: from.headers.host,
    "user-agent": "oncegate-playground",
    ...(key && { "idempotency-key": Buffer.from(key).toString("latin1") }),
    ...(bytes && { "content-type": contentType, "content-length": `${bytes.length}` }),
  };
  const body = bytes && Readable.from([bytes], { objectMode: false });
  const incoming = { method, target, headers, body, address: from.address, secure: from.secure, hungUp: () => false };

  const call = openCall(runtime, incoming, parseTarget(target));
  call.caller = caller;
  const answer = await answerCall(runtime, call);
  const shown = await readStart(answer);
  return {
    request_id: call.id,
    operation_id: call.operationId,
    outcome: call.outcome,
    charged: call.charged,
    duration_ms: Math.round(performance.now() - call.began),
    status: answer.status,
    headers: Object.fromEntries(Object.keys(answer.headers).map((name) => [name, header(answer.headers, name) ?? ""])),
    ...shown,
  };
}

/** As much of a body as a page should show. A stream that goes on is hung up on. */
async function readStart({ body }: Answer): Promise<{ body: string; body_cut: boolean }> {
  const source =
    body instanceof Uint8Array ? [body] : addAbortSignal(AbortSignal.timeout(MAX_STREAM_MS), toReadable(body));
  const chunks: Uint8Array[] = [];
  let size = 0;
  let broken = false;
  try {
    for await (const chunk of source) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_SHOWN_BYTES) break;
    }
  } catch {
    broken = true;
  }
  return {
    body: Buffer.concat(chunks, Math.min(size, MAX_SHOWN_BYTES)).toString(),
    body_cut: broken || size > MAX_SHOWN_BYTES,
  };
}

import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { Problem } from "../../base/contracts/problem.ts";
import { collect } from "../../base/http/collect.ts";
import { type Answer, header, isLive } from "../../base/http/message.ts";
import { MIB } from "../../base/util/units.ts";
import type { AbortReason } from "../../runtime/attempt.ts";
import { toProblem } from "../problems.ts";
import type { Work } from "../work.ts";
import { forward } from "./forward.ts";
import { runHandler } from "./handler.ts";

export const MAX_STORED_BYTES = 10 * MIB;

/** What the work said that it used, if that is not what was reserved. */
export interface Report {
  charge: number | null;
  quota: Record<string, number> | null;
}

export interface Answered extends Report {
  kind: "answered";
  answer: Answer;
  fromUpstream: boolean;
}

/** `failed`: the handler threw. `not_sent`: the work certainly never started. `uncertain`: it may have. */
export interface Unanswered {
  kind: "failed" | "not_sent" | "uncertain";
  problem: Problem;
}

export type Result = Answered | Unanswered;

export const cutShort = (reason: AbortReason | null): Unanswered => ({
  kind: "uncertain",
  problem: new Problem(reason ? "upstream_timeout" : "upstream_failed"),
});

/**
 * Runs the handler or calls the upstream, and returns as soon as the attempt is aborted. An answer that has something
 * to commit comes back whole, unless it is live or too large.
 */
export async function run(work: Work): Promise<Result> {
  const result = await (work.route.handler ? runHandler(work) : forward(work));
  if (result.kind !== "answered") return result;
  const { answer } = result;
  // A priced route's answer says what was charged, even when this call's price came to nothing.
  const priced = work.route.price !== undefined;
  if (!work.attempt.lease && !priced && !work.records?.hasWrites && !result.quota) return result;

  if (answer.body instanceof Uint8Array) return result;
  const body = decoded(answer, answer.body);
  answer.body = body;
  if (isLive(answer.headers) && !work.job) return result;
  try {
    work.attempt.onAbort(() => body.destroy());
    answer.body =
      (await collect(body, MAX_STORED_BYTES, (size) => work.runtime.load.hold(work.call.ticket, size))) ?? body;
    return result;
  } catch (error) {
    if (result.fromUpstream || work.attempt.aborted) return cutShort(work.attempt.aborted);
    return { kind: "failed", problem: toProblem(work.runtime, error, work.ids) };
  }
}

const DECODERS: Record<string, () => Transform> = {
  gzip: createUnzip,
  "x-gzip": createUnzip,
  deflate: createUnzip,
  br: createBrotliDecompress,
};

/** Some backends compress even when asked not to. It is undone here, since the retry may accept only plain bytes. */
function decoded({ headers }: Answer, body: Readable): Readable {
  const encoding = header(headers, "content-encoding")?.toLowerCase() ?? "";
  const decoder = Object.hasOwn(DECODERS, encoding) ? DECODERS[encoding]?.() : undefined;
  if (!decoder) return body;
  delete headers["content-encoding"];
  delete headers["content-length"];
  // A failure destroys both streams, and the reader hears of it from the decoder.
  return pipeline(body, decoder, () => {});
}

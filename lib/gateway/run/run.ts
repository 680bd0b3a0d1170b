import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { collect } from "../../base/http/collect.ts";
import { type Answer, header, isLive } from "../../base/http/message.ts";
import { MIB } from "../../base/util/units.ts";
import { isPriced } from "../../domain/pricing/quote.ts";
import { toProblem } from "../problems.ts";
import type { Work } from "../work.ts";
import { forward } from "./forward.ts";
import { runHandler } from "./handler.ts";
import { type Result, uncertain } from "./result.ts";

export const MAX_STORED_BYTES = 10 * MIB;

/**
 * Runs the handler or calls the upstream, and returns as soon as the attempt is aborted. An answer that has something
 * to commit comes back whole, unless it is live or too large.
 */
export async function run(work: Work): Promise<Result> {
  const result = await (work.route.handler ? runHandler(work) : forward(work));
  if (result.kind !== "answered") return result;
  const { answer, tally } = result;
  if (!(answer.body instanceof Uint8Array)) {
    if (!work.attempt.lease && !isPriced(work.route) && !work.records?.hasWrites && !tally.changesQuotas) return result;
    const body = decoded(answer, answer.body);
    answer.body = body;
    if (isLive(answer.headers) && !work.job) return result;
    try {
      work.attempt.onAbort(() => body.destroy());
      const whole = await collect(body, MAX_STORED_BYTES, (size) => work.runtime.load.hold(work.request.ticket, size));
      if (!whole) return result;
      answer.body = whole;
    } catch (error) {
      if (result.fromUpstream || work.attempt.aborted) return uncertain(work.attempt.aborted);
      return { kind: "failed", problem: toProblem(work.runtime, error, work.ids) };
    }
  }
  answer.body = tally.pass(answer.body);
  return result;
}

const DECODERS: Record<string, () => Transform> = {
  gzip: createUnzip,
  "x-gzip": createUnzip,
  deflate: createUnzip,
  br: createBrotliDecompress,
};

/** Some backends compress even when asked not to. It is undone here, since the retry may accept only plain bytes. */
function decoded({ headers }: Answer<Readable>, body: Readable): Readable {
  const encoding = header(headers, "content-encoding")?.toLowerCase() ?? "";
  const decoder = Object.hasOwn(DECODERS, encoding) ? DECODERS[encoding]?.() : undefined;
  if (!decoder) return body;
  delete headers["content-encoding"];
  delete headers["content-length"];
  // A failure destroys both streams, and the reader hears of it from the decoder.
  return pipeline(body, decoder, () => {});
}

import { collect } from "../../base/http/collect.ts";
import { isLive } from "../../base/http/message.ts";
import { MIB } from "../../base/util/units.ts";
import { isPriced } from "../../domain/pricing/quote.ts";
import { SMALL_BYTES } from "../../runtime/shares/resources.ts";
import type { Ticket } from "../../runtime/shares/ticket.ts";
import { toProblem } from "../problems.ts";
import type { Work } from "../work.ts";
import { codingToUndo, decodeLive, decodeWhole } from "./decode.ts";
import { forward } from "./forward.ts";
import { runHandler } from "./handler.ts";
import { readInTurns } from "./read-whole.ts";
import { type Result, uncertain } from "./result.ts";

export const MAX_STORED_BYTES = 10 * MIB;

/**
 * Runs the handler or calls the upstream, and waits for neither once the attempt is aborted. An answer that has
 * something to commit comes back whole, unless it is live or too large.
 */
export async function run(work: Work): Promise<Result> {
  const result = await (work.route.handler ? runHandler(work) : forward(work));
  if (result.kind !== "answered") return result;
  const { answer, tally } = result;
  const { ticket } = work.request;
  const commits = work.attempt.lease || isPriced(work.route) || work.records?.hasWrites || tally.changesQuotas;
  if (!(answer.body instanceof Uint8Array)) {
    if (!commits) return result;
    const { body } = answer;
    work.attempt.onAbort(() => body.destroy());
    if ((work.route.stream ?? isLive(answer.headers)) && !work.job) {
      answer.body = await decodeLive(answer, body);
      return result;
    }
    try {
      const declared = Math.min(Number(answer.headers["content-length"] ?? 0), MAX_STORED_BYTES);
      const makeRoom = (size: number) => roomForAnswer(ticket, Math.max(size, declared));
      const whole = await collect(body, MAX_STORED_BYTES, { makeRoom, takeTurn: () => ticket.pace() }, declared);
      if (!whole) return result;
      answer.body = whole;
    } catch (error) {
      if (result.fromUpstream || work.attempt.aborted) return uncertain(work.attempt.aborted);
      return { kind: "failed", problem: toProblem(work.runtime, error, work.ids) };
    }
  }
  if (commits && codingToUndo(answer)) {
    await roomForAnswer(ticket, MAX_STORED_BYTES);
    answer.body = await decodeWhole(answer, answer.body, MAX_STORED_BYTES);
  }
  ticket.hold("answer_memory", answer.body.length - ticket.held("answer_memory"));
  const takesTurns = tally.format !== undefined && answer.body.length > SMALL_BYTES;
  answer.body = takesTurns ? await readInTurns(work, tally, answer.body) : tally.passWhole(answer.body);
  return result;
}

/** A promise if the call must wait until it may hold this much of an answer in all. */
export const roomForAnswer = (ticket: Ticket, bytes: number) =>
  ticket.takeEventually("answer_memory", bytes - ticket.held("answer_memory"));

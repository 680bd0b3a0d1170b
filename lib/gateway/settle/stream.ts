import type { Readable } from "node:stream";
import type { Cutter } from "../../../db/vocabulary.ts";
import { type Answer, isSuccess } from "../../base/http/message.ts";
import { CUT_BY } from "../../domain/explain/cuts.ts";
import type { BadReport, Delivery } from "../../domain/pricing/tally.ts";
import { logRow } from "../log-row.ts";
import { type Answered, uncertain } from "../run/result.ts";
import type { CallWork } from "../work.ts";
import { answerFor, endingOf } from "./answer.ts";
import { commitPatiently } from "./commit.ts";
import { commitOrInstead, tellOperators } from "./effects.ts";
import { Relay, type Relayed, stopsOnHangUp } from "./relay.ts";
import { settleUnattended, withEffects } from "./settle.ts";

export type Streamed = Answer<Readable> & { body: Readable };
type StreamedResult = Answered & { answer: Streamed };

/** Gives an answer that is passed on as it arrives, and that ends only after the commit. */
export function relay(work: CallWork, result: StreamedResult): Answer {
  void work.waiter?.beginAnswer();
  const { status, headers } = answerFor(work, result, endingOf(work, result));
  // With a length, the caller would know that it has the last byte before the commit.
  if (work.attempt.lease) delete headers["content-length"];
  const body = new Relay(work, result.answer.body, result.tally);
  work.call.aftermath = settleStream(work, result, body, !work.call.incoming.hungUp());
  return { status, headers: { ...headers }, body };
}

/** Reads a stream whose caller has been given another answer, and keeps it for the retry. */
export function relayUnattended(work: CallWork, result: StreamedResult): Promise<void> {
  const body = new Relay(work, result.answer.body, result.tally);
  body.read();
  return settleStream(work, result, body, false);
}

const NOT_SENT = {
  code: "upstream_failed",
  message: "The caller had left before the answer began, and it never ended.",
};

const UNPAID: BadReport = {
  type: "charge.uncollected",
  detail: "Its stream outlasted its lease, as when a node stalls or loses the store, so what was sent was not charged.",
};

/** `begun`: the caller was there for the start of the answer. */
async function settleStream(work: CallWork, result: StreamedResult, relay: Relay, begun: boolean): Promise<void> {
  let stands = false;
  try {
    const relayed = await relay.relayed;
    const { whole, body, cutBy } = relayed;
    if (!whole && !begun) {
      // Nobody has seen any of it, so it is like any other answer that never came whole.
      relay.fault = { outcome: "error", error: NOT_SENT };
      return await settleUnattended(work, uncertain(work.attempt.aborted));
    }

    const ending = endingOf(work, result);
    const answer = answerFor(work, result, ending);
    if (cutBy) markCut(relay, result, cutBy);
    const first = withEffects(
      work,
      result,
      { ending, answer, body, effects: null, cutBy },
      deliveryOf(work, relayed, begun),
    );
    const { effects } = first;
    // Its row was queued when it began. This one counts only if that has not been written yet.
    const log = begun ? Object.assign(logRow(work.call, answer), relay.fault) : null;
    // It is too late to refuse: the call stands without its writes, and its caller sees a cut answer.
    const withoutRecords = () => ({ ...first, body: null, effects: effects && { ...effects, records: null } });
    const { committed, settlement } = await commitOrInstead(
      (given) => commitPatiently(work, given, log),
      first,
      withoutRecords,
    );
    stands = whole && committed === first && typeof settlement === "number";
    // With a key, the charge is for whoever has taken the operation over.
    const isOwed = begun && effects !== null && work.call.price > 0 && !work.keyed;
    if (isOwed && typeof settlement !== "number") tellOperators(work, UNPAID);
  } finally {
    if (!stands) markCut(relay, result, "gateway");
    relay.close(stands);
  }
}

function markCut(relay: Relay, { answer }: StreamedResult, by: Cutter): void {
  if (!isSuccess(answer.status)) return;
  relay.fault ??= { outcome: "cut", error: { code: "cut", message: CUT_BY[by], detail: { by } } };
}

function deliveryOf(work: CallWork, { cutBy, tooLarge }: Relayed, begun: boolean): Delivery {
  if (!begun && (tooLarge || stopsOnHangUp(work))) return "lost";
  if (cutBy === null) return "whole";
  // A caller who had left before the start cut nothing, so the fault is the error that the stream reported.
  return cutBy === "caller" && begun ? "cut_by_caller" : "cut_by_backend";
}

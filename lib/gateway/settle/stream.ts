import type { Readable } from "node:stream";
import { type Answer, isSuccess } from "../../base/http/message.ts";
import { type Answered, uncertain } from "../run/result.ts";
import type { CallWork } from "../work.ts";
import { answerFor, endingOf } from "./answer.ts";
import { type Commit, commitPatiently } from "./commit.ts";
import { commitOrInstead, effectsOf } from "./effects.ts";
import { Relay } from "./relay.ts";
import { settleUnattended } from "./settle.ts";

export type Streamed = Answer<Readable> & { body: Readable };
type StreamedResult = Answered & { answer: Streamed };

/** Gives an answer that is passed on as it arrives, and that ends only after the commit. */
export function relay(work: CallWork, result: StreamedResult): Answer {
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

/** `begun`: the caller was there for the start of the answer. */
async function settleStream(work: CallWork, result: StreamedResult, relay: Relay, begun: boolean): Promise<void> {
  let stands = false;
  try {
    const { whole, body } = await relay.relayed;
    // Nobody has seen any of it, so it is like any other answer that never came whole.
    if (!whole && !begun) return await settleUnattended(work, uncertain(work.attempt.aborted));

    const ending = endingOf(work, result);
    const answer = answerFor(work, result, ending);
    const effects = isSuccess(answer.status) ? effectsOf(work, result) : null;
    const first: Commit<Readable> = { ending, answer, body, effects };
    // It is too late to refuse: the call stands without its writes, and its caller sees a cut answer.
    const withoutRecords = () => ({ ...first, body: null, effects: effects && { ...effects, records: null } });
    const { committed, settlement } = await commitOrInstead(
      (given) => commitPatiently(work, given),
      first,
      withoutRecords,
    );
    stands = whole && committed === first && typeof settlement === "number";
  } finally {
    relay.close(stands);
  }
}

import { PassThrough, type Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { isSuccess } from "../../base/http/message.ts";
import { EMPTY } from "../../base/util/bytes.ts";
import { type Answered, cutShort, MAX_STORED_BYTES } from "../run/run.ts";
import type { Work } from "../work.ts";
import { effectsOf, TAIL_BYTES } from "./effects.ts";
import { answerFor, commit, endingOf, type Reply, settle } from "./settle.ts";

/** Passes an answer on as it arrives, and ends it only after the commit. */
export async function relay(work: Work, result: Answered, source: Readable, reply: Reply): Promise<void> {
  const ending = endingOf(work, result);
  if (ending.sendAs) {
    source.destroy();
    return settle(work, result, reply);
  }

  const answer = answerFor(work, result, ending);
  const { headers } = answer;
  // With a length, the caller would know that it has the last byte before the commit.
  if (work.attempt.lease) delete headers["content-length"];
  const out = new PassThrough().on("error", () => {});
  const received = !reply.sent && !work.call.incoming.hungUp();
  reply.send({ ...answer, headers: { ...headers }, body: out });
  if (!received) out.destroy();

  const { whole, body, tail } = await pump(work, source, out);
  const success = isSuccess(answer.status);
  // Nobody has seen any of it, so it is like any other answer that never came whole.
  if (!whole && !received) return settle(work, cutShort(work.attempt.aborted), reply);

  const effects = success ? effectsOf(work, result, tail) : null;
  const settlement = await commit(work, reply, { ending, answer, body, effects });
  if (settlement === "records_changed" && effects) {
    // Too late to refuse: the call stands, without its writes, and the cut tells the caller that all is not well.
    await commit(work, reply, { ending, answer, body: null, effects: { ...effects, records: null } });
  }
  if (whole && typeof settlement === "number") out.end();
  else out.destroy(new Error("The answer was cut short"));
}

/** Copies `source` to `out` for as long as the caller listens, and goes on reading after that, for the replay. */
async function pump(work: Work, source: Readable, out: PassThrough) {
  const { runtime, attempt, route, call } = work;
  // One timer does both jobs: it bounds each silence, and once it is no longer refreshed, all that is left.
  const timer = setTimeout(() => attempt.abort("timeout"), route.timeoutMs);
  const onHangUp = () => timer.refresh();
  out.once("close", onHangUp);
  attempt.onAbort(() => {
    source.destroy();
    out.destroy(new Error("The answer was cut short"));
  });

  let kept: Buffer[] | null = work.keyed ? [] : null;
  let size = 0;
  let tail: Uint8Array = EMPTY;
  try {
    for await (const chunk of source as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_STORED_BYTES) kept = null;
      if (kept?.push(chunk)) runtime.load.hold(call.ticket, chunk.length);
      tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
      if (out.destroyed) {
        // With no reader to wait for, a source that is always ready would keep the timer, and all else, from running.
        await setImmediate();
        continue;
      }
      if (!runtime.stopping) timer.refresh();
      if (!out.write(chunk)) await drained(out);
    }
    return { whole: true, body: kept && Buffer.concat(kept), tail };
  } catch (error) {
    if (!attempt.aborted) runtime.logger.warn({ ...work.ids, cause: (error as Error).message }, "A stream was cut");
    return { whole: false, body: null, tail };
  } finally {
    out.off("close", onHangUp);
    clearTimeout(timer);
  }
}

const drained = (out: PassThrough) =>
  new Promise<void>((resolve) => {
    const done = () => resolve(void out.off("drain", done).off("close", done));
    out.on("drain", done).on("close", done);
  });

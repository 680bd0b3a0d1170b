import type { RequestRow } from "../../../db/tables/index.ts";
import type { Cutter } from "../../../db/vocabulary.ts";
import type { Answer } from "../../base/http/message.ts";
import { KIB } from "../../base/util/units.ts";
import type { Ending } from "../../domain/operations/endings.ts";
import type { Settlement } from "../../domain/operations/settle.ts";
import type { Effects, StoredAnswer } from "../../domain/operations/transitions.ts";
import { persist } from "../../runtime/persist.ts";
import type { CallWork } from "../work.ts";

const MAX_HELD_ANSWER_BYTES = 16 * KIB;

/** All that an attempt commits. */
export interface Commit<Stream = never> {
  ending: Ending;
  answer: Answer<Stream>;
  /** Null if it is not to be replayed: cut, or too large. */
  body: Uint8Array | null;
  /** Only a success has them. */
  effects: Effects | null;
  cutBy?: Cutter | null;
}

/** Whether a call needs the store at its end. Most that needed no claim do not. */
export const needsCommit = ({ attempt, call }: CallWork, { effects }: Commit<unknown>) =>
  attempt.lease !== null ||
  (call.caller !== null && effects !== null && (effects.records !== null || effects.quotas.length > 0));

/** One try, which rejects if the store fails. */
export function commit(work: CallWork, given: Commit<unknown>, log: RequestRow | null): Promise<Settlement> {
  const {
    runtime,
    call,
    attempt: { lease },
  } = work;
  const { ending, effects } = given;
  const now = runtime.clock.now();
  if (!needsCommit(work, given)) return Promise.resolve(0);
  if (!lease) {
    return runtime.store.write.commitEffects({
      customerId: call.caller?.customerId ?? "",
      effects: effects as Effects,
      log,
      now,
    });
  }
  return runtime.store.write.settle({
    customerId: lease.customerId,
    operationId: lease.operationId,
    fence: lease.fence,
    state: ending.state,
    uncertain: ending.uncertain,
    cutBy: given.cutBy,
    answered: work.waiter?.hasLeft === false,
    answer: work.keyed ? answerToKeep(given) : null,
    effects,
    log,
    now,
  });
}

/** For when no caller waits for the commit: tries until the store takes it. Undefined if it never does. */
export function commitPatiently(
  work: CallWork,
  given: Commit<unknown>,
  log: RequestRow | null = null,
): Promise<Settlement | undefined> {
  // Without a lease there is no fence, so a second try after a lost acknowledgement would write twice.
  if (!work.attempt.lease) return commit(work, given, log);
  return persist(work.runtime, work.ids, () => commit(work, given, log));
}

/** A held key replays nothing, but whoever resolves it needs to know what the work said. */
function answerToKeep(given: Commit<unknown>): StoredAnswer | null {
  const { ending, answer, body } = given;
  if (ending.state === "completed") return toStored(given);
  if (ending.state !== "held" || answer.error || answer.status < 500) return null;
  return toStored({ ...given, body: body?.subarray(0, MAX_HELD_ANSWER_BYTES) ?? null });
}

export function toStored({
  answer: { status, headers },
  body,
}: Pick<Commit<unknown>, "answer" | "body">): StoredAnswer {
  const { "set-cookie": cookies, ...kept } = headers;
  return { status, headers: cookies ? kept : headers, body };
}

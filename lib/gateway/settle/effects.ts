import type { Settlement } from "../../domain/operations/settle.ts";
import type { Effects } from "../../domain/operations/transitions.ts";
import type { Delivery } from "../../domain/pricing/tally.ts";
import type { Answered } from "../run/result.ts";
import type { Work } from "../work.ts";

/** What a success is to commit, once its body has passed. */
export function effectsOf({ runtime, request, records }: Work, { tally }: Answered, delivery?: Delivery): Effects {
  const { charge, quotas } = tally.used(request.caller, delivery);
  return { charge, quotas, records: records?.staged(runtime.clock.now()) ?? null };
}

/**
 * Commits `first`. If a record that the handler read has changed since, nothing of it is written, and `instead` is
 * committed: an error for a whole answer, a failed attempt for a job, and for a stream the same without its records.
 */
export async function commitOrInstead<Commit, Settled extends Settlement | undefined>(
  write: (commit: Commit) => Promise<Settled>,
  first: Commit,
  instead: () => Commit,
): Promise<{ committed: Commit; settlement: Settled }> {
  const settlement = await write(first);
  if (settlement !== "records_changed") return { committed: first, settlement };
  const committed = instead();
  return { committed, settlement: await write(committed) };
}

import type { Caller } from "../../domain/customers/caller.ts";
import type { Settlement } from "../../domain/operations/settle.ts";
import type { Effects } from "../../domain/operations/transitions.ts";
import type { Used } from "../../domain/pricing/charge.ts";
import type { BadReport, Delivery } from "../../domain/pricing/tally.ts";
import type { Answered } from "../run/result.ts";
import type { Work } from "../work.ts";

/** What a success is to commit, once its body has passed. */
export function effectsOf(work: Work, { answer, tally }: Answered, delivery?: Delivery): Effects {
  const { runtime, request, records } = work;
  const used = isFreeLook(work, answer.status) ? nothingUsed(request.caller) : tally.used(request.caller, delivery);
  if (tally.badReports) for (const report of tally.badReports) tellOperators(work, report);
  if (work.metered) work.metered.usage = used.metered?.usage;
  return Object.assign(used, { records: records?.staged(runtime.clock.now()) ?? null });
}

/** A HEAD gets none of what its GET sells, unless that is the `Location` of a redirect. */
const isFreeLook = ({ request, route }: Work, status: number) =>
  request.incoming.method === "HEAD" && route.method !== "HEAD" && !route.job && status < 300;

const nothingUsed = (caller: Caller | null): Used => ({
  charge: 0,
  metered: { usage: {}, estimated: false },
  quotas: [...(caller?.quotas ?? [])].map(([name, { monthly }]) => ({ name, amount: 0, monthly })),
});

export function tellOperators({ runtime, request, route, ids }: Work, { type, detail }: BadReport): void {
  const about = { api: request.api.name, customerId: request.caller?.customerId, requestId: request.id };
  runtime.logger.warn({ ...ids, type }, detail);
  runtime.attention.report({ type, subject: route.name, detail, ...about });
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

import { findRequests } from "../../../db/queries/requests.ts";
import type { Span } from "../../../db/queries/scan.ts";
import type { Queries } from "../../../db/session.ts";
import { idBoundary } from "../../base/util/ids.ts";
import { DAY, MINUTE } from "../../base/util/time.ts";
import { findDoubleCharges } from "../billing/double-charges.ts";
import { changesInWords, type RetryBugWords, repeatsInWords } from "../explain/retry-bugs.ts";
import { groupConflicts } from "./conflicts.ts";

const LOOK_BACK_MS = 7 * DAY;
/** How many of a customer's newest charges, and of its newest conflicts, are looked at. */
const EXAMINED = 2000;

export interface RetryBug extends RetryBugWords {
  route: string;
  calls: number;
  /** The latest call that showed it, and the call that this one repeated. */
  requestId: string | null;
  repeatedRequestId: string | null;
  at: number;
}

interface Subject {
  customerId: string;
  /** The shortest life of an idempotency key on its API. */
  keyTtlMs: number;
}

/** The customer's charges in a span of the ledger that repeat an earlier one, by route and reason. */
async function repeatedCharges(
  q: Queries,
  { customerId, keyTtlMs }: Subject,
  span: Span,
  asked?: "this call",
): Promise<RetryBug[]> {
  const search = { customer: customerId, withinMs: 10 * MINUTE, keyTtlMs, reach: EXAMINED, compared: EXAMINED };
  const bugs = new Map<string, RetryBug>();
  for (const { reason, charge, previous } of (await findDoubleCharges(q, { ...search, ...span })).rows.toReversed()) {
    const route = charge.route ?? "";
    // Reading the same thing twice is no retry.
    if (route.startsWith("GET ")) continue;
    const calls = (bugs.get(`${reason} ${route}`)?.calls ?? 0) + 1;
    const latest = { requestId: charge.requestId, repeatedRequestId: previous.requestId, at: charge.createdAt };
    bugs.set(`${reason} ${route}`, { ...repeatsInWords(reason, route, asked ?? calls), route, calls, ...latest });
  }
  return [...bugs.values()];
}

/** Null unless this one charge repeats an earlier one. */
export async function retryBugOfCharge(q: Queries, subject: Subject, { id }: { id: string }): Promise<RetryBug | null> {
  return (await repeatedCharges(q, subject, { from: id, before: `${id}~` }, "this call"))[0] ?? null;
}

/** What a customer's last week shows to be wrong with its retries. What costs it money comes first. */
export async function findRetryBugs(q: Queries, { now, ...subject }: Subject & { now: number }): Promise<RetryBug[]> {
  const repeats = await repeatedCharges(q, subject, { from: idBoundary("led", now - LOOK_BACK_MS) });
  const scan = { from: idBoundary("req", now - LOOK_BACK_MS), limit: EXAMINED, reach: 10 * EXAMINED };
  const conflicts = await findRequests(q, { customer: subject.customerId, outcome: "conflict" }, scan);
  const changes = groupConflicts(conflicts.rows).map(({ field, conflicts: calls, latest }) => {
    const route = latest.route ?? "";
    const example = { requestId: latest.id, repeatedRequestId: null, at: latest.at };
    return { ...changesInWords(field, route, calls), route, calls, ...example };
  });
  return [...repeats.sort((a, b) => b.calls - a.calls), ...changes].slice(0, 10);
}

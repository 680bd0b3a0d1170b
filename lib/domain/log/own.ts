/** A customer's reads of its own requests. Nothing here tells another customer's from one that does not exist. */
import { operationsOfCustomerWithKey } from "../../../db/queries/own-requests.ts";
import { findRequests, type RequestFilter } from "../../../db/queries/requests.ts";
import type { Scan } from "../../../db/queries/scan.ts";
import type { Queries } from "../../../db/session.ts";
import type { RequestRow } from "../../../db/tables/index.ts";
import { chargeOf, type KnownRequest } from "../explain/facts.ts";
import { timelineOf } from "./operation-file.ts";
import { listRequests } from "./reports.ts";
import { retryBugOfCharge } from "./retry-bugs.ts";
import { withAmounts } from "./rows.ts";
import { searchTerms } from "./search-terms.ts";
import { locateRequest, traceOperation } from "./trace.ts";

const MAX_MATCHES = 20;
/** How far back among a customer's requests a pasted error or an expired idempotency key is looked for. */
const RECENT = { limit: 2000, reach: 8000 };

export const listOwnRequests = (q: Queries, args: { customerId: string; filter: RequestFilter; scan: Scan }) =>
  listRequests(q, { filter: { ...args.filter, customer: args.customerId }, scan: args.scan });

/** Without the stored bodies, which may be large, and may be those of a route that this API key cannot call. */
export async function getOwnRequest(
  q: Queries,
  args: { customerId: string; id: string; keyTtlMs: number; now: number },
) {
  const { customerId, id, now } = args;
  const found = await locateRequest(q, id, now);
  const [request] = found?.request.customerId === customerId ? await withAmounts(q, [found.request]) : [];
  if (!found || !request) return null;
  const trace = await traceOperation(q, request.operationId);
  const charge = chargeOf(trace);
  // Its replays and conflicts share the charge, but ran nothing.
  const retryBug = charge?.requestId === request.id ? await retryBugOfCharge(q, args, charge) : null;
  return { ...trace, request, source: found.source, timeline: await timelineOf(q, request.operationId), retryBug };
}

/** The requests that a pasted text names: by an ID, by an idempotency key, or failing those by an error in it. */
export async function searchOwnRequests(q: Queries, args: { customerId: string; text: string; now: number }) {
  const { customerId, text, now } = args;
  const { ids, texts } = searchTerms(text);
  const matching = async (filter: RequestFilter) =>
    (await findRequests(q, { ...filter, customer: customerId }, { ...RECENT, limit: MAX_MATCHES })).rows;

  const found: KnownRequest[] = [];
  for (const id of ids) {
    const request = id.startsWith("req_") ? (await locateRequest(q, id, now))?.request : undefined;
    if (request?.customerId === customerId) found.push(request);
    const job = id.startsWith("job_") ? await q.jobs.get(id) : undefined;
    if (job || id.startsWith("op_")) found.push(...(await matching({ operation: job?.operationId ?? id })));
  }
  // An error about a retry names the first call too. Its own request is the later one, which so comes first.
  const distinct = [...new Map(found.map((request) => [request.id, request])).values()];
  if (found.length > 0) return { by: "id" as const, requests: distinct.sort((a, b) => (a.id < b.id ? 1 : -1)) };

  for (const { id } of await operationsOfCustomerWithKey(q, customerId, texts, MAX_MATCHES)) {
    found.push(...(await matching({ operation: id })));
  }
  const recent = (await findRequests(q, { customer: customerId }, RECENT)).rows;
  found.push(
    ...recent.filter(({ id, key }) => key !== null && texts.includes(key) && !found.some((known) => known.id === id)),
  );
  if (found.length > 0) return { by: "key" as const, requests: found.slice(0, MAX_MATCHES) };

  // An error that names its request is about that one, and not about others like it.
  const alike = ids.some((id) => id.startsWith("req_")) ? [] : withErrorIn(text, recent);
  return { by: "error" as const, requests: alike.slice(0, MAX_MATCHES) };
}

function withErrorIn(text: string, requests: RequestRow[]): RequestRow[] {
  const byMessage = requests.filter(({ error }) => error?.message && text.includes(error.message));
  return byMessage.length > 0 ? byMessage : requests.filter(({ error }) => error && text.includes(error.code));
}

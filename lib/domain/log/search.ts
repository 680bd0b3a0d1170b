import { listCustomers } from "../../../db/queries/customer-lists.ts";
import { customerNames } from "../../../db/queries/requests.ts";
import { customersCalled, operationsWithKey } from "../../../db/queries/search.ts";
import type { Queries } from "../../../db/session.ts";
import { sentences } from "../explain/words.ts";
import { pastedMessage, purgesOfKey, requestsWithMessage } from "./leads.ts";
import { customerHit, type Hit, lookUpId, MAX_MATCHES } from "./lookups.ts";
import { searchTerms } from "./search-terms.ts";
import { type Absence, whyAbsent } from "./trace.ts";

const WHAT_TO_ASK_FOR =
  "To be sure which it was, ask for the answer's X-Request-Id header, or for the idempotency key, or for the time.";

/** Exact matches come first: IDs, idempotency keys, then customers. */
export async function search(q: Queries, args: { text: string; now: number; retentionMs: number }) {
  const { now, retentionMs } = args;
  const { ids, texts } = searchTerms(args.text);
  const hits: Hit[] = [];
  let absence: Absence | undefined;
  for (const id of ids) {
    const found = await lookUpId(q, id, now);
    hits.push(...found);
    if (found.length === 0 && id.startsWith("req_")) absence ??= await whyAbsent(q, id, now, retentionMs);
  }
  for (const { id } of await operationsWithKey(q, texts, MAX_MATCHES)) hits.push(...(await lookUpId(q, id, now)));

  const customers = await customersCalled(q, texts, MAX_MATCHES);
  const part = ids.length === 0 ? texts.at(-1) : undefined;
  if (part) customers.push(...(await listCustomers(q, { text: part, limit: MAX_MATCHES })));
  hits.push(...customers.map(customerHit));

  const message = ids.some((id) => id.startsWith("req_")) ? undefined : pastedMessage(args.text);
  if (hits.length === 0) for (const key of texts) hits.push(...(await purgesOfKey(q, key, now)));
  if (hits.length === 0 && message) {
    hits.push(...(await requestsWithMessage(q, message)));
    const likely = hits.length > 0 && "These are the latest requests that got the same message.";
    absence = { reason: "no_id", message: sentences("This error has no request ID in it.", likely, WHAT_TO_ASK_FOR) };
  }

  const distinct = [...new Map(hits.map((hit) => [hit.id, hit])).values()];
  const owners = distinct.map(({ customerId }) => customerId);
  const names = await customerNames(q, owners);
  return { hits: distinct.map((hit) => ({ ...hit, customer: names.get(hit.customerId ?? "") })), absence };
}

import { listCustomers } from "../../../db/queries/customer-lists.ts";
import { customerNames } from "../../../db/queries/requests.ts";
import { customersCalled, operationsWithKey } from "../../../db/queries/search.ts";
import type { Queries } from "../../../db/session.ts";
import { customerHit, type Hit, lookUpId, MAX_MATCHES } from "./lookups.ts";
import { searchTerms } from "./search-terms.ts";
import { type Absence, whyAbsent } from "./trace.ts";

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
  // The databases fold only ASCII letters, and a name's first letter is the likeliest other one to be in upper case.
  for (const text of new Set(part && [part, part.toLowerCase().replace(/(?<!\p{L})[^\0-\x7f]/gu, upperCase)])) {
    customers.push(...(await listCustomers(q, { text, limit: MAX_MATCHES })));
  }
  hits.push(...customers.map(customerHit));

  const distinct = [...new Map(hits.map((hit) => [hit.id, hit])).values()];
  const owners = distinct.map(({ customerId }) => customerId);
  const names = await customerNames(q, owners);
  return { hits: distinct.map((hit) => ({ ...hit, customer: names.get(hit.customerId ?? "") })), absence };
}

const upperCase = (letter: string) => letter.toUpperCase();

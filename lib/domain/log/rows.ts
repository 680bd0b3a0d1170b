import { customerNames, entriesOfRequests } from "../../../db/queries/requests.ts";
import type { Queries } from "../../../db/session.ts";

export async function withCustomers<Row extends { customerId: string | null }>(q: Queries, rows: Row[]) {
  const ids = rows.map(({ customerId }) => customerId);
  const customers = await customerNames(q, ids);
  return rows.map((row) => ({ ...row, customer: customers.get(row.customerId ?? "") }));
}

/** What a request was charged is read from the ledger, since a late answer or a job is charged after it is logged. */
export async function withAmounts<Row extends { id: string }>(
  q: Queries,
  rows: Row[],
  requestOf = (row: Row) => row.id,
) {
  const entries = await entriesOfRequests(q, rows.map(requestOf));
  const amounts = new Map<string, number>();
  for (const { kind, requestId, amount } of entries) {
    amounts.set(`${kind} ${requestId}`, (amounts.get(`${kind} ${requestId}`) ?? 0) + Math.abs(amount));
  }
  const costs = new Map(entries.flatMap((entry) => (entry.cost === null ? [] : [[entry.requestId, entry] as const])));
  return rows.map((row) => ({
    ...row,
    costed: costs.get(requestOf(row)),
    charged: amounts.get(`charge ${requestOf(row)}`) ?? 0,
    refunded: amounts.get(`refund ${requestOf(row)}`) ?? 0,
  }));
}

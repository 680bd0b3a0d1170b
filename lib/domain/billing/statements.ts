import { balancesOfApi } from "../../../db/queries/amounts-due.ts";
import { type CustomerFilter, listCustomers } from "../../../db/queries/customer-lists.ts";
import type { PageArgs } from "../../../db/queries/paging.ts";
import { latestPeaks, totalsOfApi, totalsOfCustomers } from "../../../db/queries/statements.ts";
import type { Queries } from "../../../db/session.ts";
import { capped, groupBy, sumOf } from "../../base/util/group.ts";
import { idBoundary } from "../../base/util/ids.ts";
import { monthSpan } from "../../base/util/time.ts";
import { usageByCustomer } from "../pricing/usage.ts";
import { amountsDue } from "./amount-due.ts";

/** A month's totals and peaks for a page of the customers who existed by its end, those with no traffic too. */
export async function listStatements(q: Queries, { month, ...filter }: { month: string } & CustomerFilter & PageArgs) {
  const customers = await listCustomers(q, { ...filter, to: idBoundary("cus", monthSpan(month).end) });
  if (customers.length === 0) return [];
  const ids = customers.map(({ id }) => id);
  const totals = groupBy(await totalsOfCustomers(q, month, ids), (row) => row.customerId);
  const peaks = groupBy(await latestPeaks(q, month, ids), (row) => row.customerId);
  const dueFrom = await amountsDue(q, month, { ids });
  const usageOf = await usageByCustomer(q, month, ids);

  return customers.map(({ id, name, externalId, plan, balance, expiring }) => ({
    id,
    name,
    externalId,
    plan,
    amountDue: dueFrom({ id, balance, expiring }),
    routes: (totals.get(id) ?? []).map(({ route, calls, charged, refunded }) => ({ route, calls, charged, refunded })),
    usage: usageOf(id),
    peaks: Object.fromEntries(
      (peaks.get(id) ?? []).map((row) => [row.quota, row.month === month ? row.peak : row.carried]),
    ),
  }));
}

/** A month's statements, summed over all of an API's customers. */
export async function sumStatements(q: Queries, { api, month }: { api: string; month: string }) {
  const dueFrom = await amountsDue(q, month, { api });
  return { ...(await totalsOfApi(q, { api, month })), amountDue: capped(sumOf(await balancesOfApi(q, api), dueFrom)) };
}

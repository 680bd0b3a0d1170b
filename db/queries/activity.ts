import { and, eq, gte, lt, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Queries } from "../session.ts";
import { IS_NO_CHARGE } from "./ledger.ts";
import { type IdRange, withinPage } from "./paging.ts";
import { IS_FAILURE } from "./requests.ts";
import { idRowsBack } from "./scan.ts";
import { total } from "./sums.ts";

/** A chart's steps, each as the IDs that bound it. */
type Steps = Required<IdRange>[];

/** A literal, because PostgreSQL would not see that two placeholders make the same expression. */
export const startOfStep = (time: SQLWrapper, stepMs: number) =>
  sql`${time} - ${time} % ${sql.raw(stepMs.toFixed())}`.mapWith(Number);

/** The ID of a customer's request that lies `rows` back in the range, if it has that many. */
export const requestRowsBack = (
  q: Queries,
  { customerId, ...range }: IdRange & { customerId: string },
  rows: number,
) => {
  const { id, customerId: owner } = q.tables.requests;
  return idRowsBack(q, id, and(eq(owner, customerId), withinPage(id, range)), rows);
};

const inStep = (id: PgColumn) => and(gte(id, sql`steps.column1`), lt(id, sql`steps.column2`));

/** Works out the figures for each step, in the steps' order. They are subqueries that use `inStep`. */
async function perStep<Name extends string>({ db }: Queries, steps: Steps, figures: Record<Name, SQL<number>>) {
  if (steps.length === 0) return [];
  const bounds = sql.join(
    steps.map(({ from, to }) => sql`(${from}, ${to})`),
    sql`, `,
  );
  const rows = await db
    .select(figures as Record<string, SQL>)
    .from(sql`(values ${bounds}) as steps`)
    .orderBy(sql`steps.column1`);
  return rows as Record<Name, number>[];
}

/** It reads only indexes. `errors` are the calls with a status from 400, and `failed` those from 500. */
export function callsOverTime(q: Queries, customerId: string, steps: Steps) {
  const { requests } = q.tables;
  const calls = (...conditions: SQL[]) => {
    const where = and(eq(requests.customerId, customerId), inStep(requests.id), ...conditions);
    return sql`(select count(*) from ${requests} where ${where})`.mapWith(Number);
  };
  return perStep(q, steps, {
    calls: calls(),
    errors: calls(IS_FAILURE),
    failed: calls(IS_FAILURE, sql`status >= 500`),
  });
}

/**
 * Charges less refunds. That is how far the running balance fell, leaving aside the few other entries, so a step costs
 * the same however many charges it has. Entries from 0.1.0 have no running balance, and are added up.
 */
export function spendingOverTime(q: Queries, customerId: string, steps: Steps) {
  const { ledger } = q.tables;
  const { id, kind, amount, balance } = ledger;
  const own = sql`from ${ledger} where ${and(eq(ledger.customerId, customerId), inStep(id))}`;
  const opening = sql`(select ${balance} - ${amount} ${own} order by ${id} limit 1)`;
  const closing = sql`(select ${balance} ${own} order by ${id} desc limit 1)`;
  const addedUp = sql`(select ${total(amount)} ${own})`;
  const others = sql`(select ${total(amount)} ${own} and ${IS_NO_CHARGE} and ${kind} <> 'refund')`;
  return perStep(q, steps, { spent: sql`${others} - coalesce(${closing} - ${opening}, ${addedUp})`.mapWith(Number) });
}

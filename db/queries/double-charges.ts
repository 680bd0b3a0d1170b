import { and, desc, eq, inArray, max, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { equalIfGiven, withinPage } from "./paging.ts";
import { idRowsBack, type Span } from "./scan.ts";

/** A stretch of the ledger: all of it, or one customer's part. */
export interface Stretch extends Span {
  customer?: string;
}

const within = ({ tables: { ledger } }: Queries, stretch: Stretch) =>
  and(equalIfGiven(ledger.customerId, stretch.customer), withinPage(ledger.id, stretch));

/** A metered call that used nothing has a charge of nothing, which is no half of a double charge. */
const COST_SOMETHING = sql`coalesce(cost, '') <> '0'`;

function chargeColumns({ tables: { ledger } }: Queries) {
  const { id, customerId, amount, cost, operationId, requestId, route, key, fingerprint, createdAt } = ledger;
  return { id, customerId, amount, cost, operationId, requestId, route, key, fingerprint, createdAt };
}

/** Where the newest `reach` entries of a stretch begin, or undefined if it has fewer. */
export const startOfNewest = (q: Queries, stretch: Stretch, reach: number) =>
  idRowsBack(q, q.tables.ledger.id, within(q, stretch), reach);

/** Newest first. The caller bounds the stretch. */
export const chargesIn = (q: Queries, stretch: Stretch) =>
  q.db
    .select(chargeColumns(q))
    .from(q.tables.ledger)
    .where(and(within(q, stretch), eq(q.tables.ledger.kind, "charge"), COST_SOMETHING))
    .orderBy(desc(q.tables.ledger.id));

export type Charge = Awaited<ReturnType<typeof chargesIn>>[number];

/** Of the charges in `earlier` that share a fingerprint or a key with one in `later`, each customer's last of each. */
export function lastChargesSharing(q: Queries, shared: "fingerprint" | "key", earlier: Stretch, later: Stretch) {
  const { ledger } = q.tables;
  const values = q.db.select({ value: ledger[shared] }).from(ledger).where(within(q, later));
  const last = q.db
    .select({ id: max(ledger.id) })
    .from(ledger)
    .where(and(within(q, earlier), sql`${ledger.kind} = 'charge'`, COST_SOMETHING, inArray(ledger[shared], values)))
    // Fingerprint first, or SQLite walks the whole of the index by customer to save itself a sort.
    .groupBy(ledger.fingerprint, ledger.customerId, ledger[shared]);
  return q.db.select(chargeColumns(q)).from(ledger).where(inArray(ledger.id, last));
}

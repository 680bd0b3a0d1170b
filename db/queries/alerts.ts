import { and, eq, lt, lte, max, not, notExists } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";

/** Only the first of each series, so that no item's `.cleared` arrives before the alert that it follows. */
export function dueAlerts(
  { db, dialect, tables: { alerts } }: Queries,
  { now, limit, except = [] }: { now: number; limit: number; except?: string[] },
) {
  const earlier = alias(alerts, "earlier");
  const overtakes = and(eq(earlier.series, alerts.series), lt(earlier.id, alerts.id));
  return db
    .select({ id: alerts.id })
    .from(alerts)
    .where(
      and(
        lte(alerts.runAt, now),
        not(dialect.oneOf(alerts.id, except)),
        notExists(db.select({ id: earlier.id }).from(earlier).where(overtakes)),
      ),
    )
    .orderBy(alerts.runAt, alerts.id)
    .limit(limit);
}

export const latestAlertTime = async ({ db, tables: { alerts } }: Queries, series: string) =>
  (
    await db
      .select({ at: max(alerts.createdAt) })
      .from(alerts)
      .where(eq(alerts.series, series))
  )[0]?.at ?? 0;

/** Null if another node was first. */
export async function leaseAlert(
  { db, tables: { alerts } }: Queries,
  { id, now, leaseMs }: { id: string; now: number; leaseMs: number },
) {
  const due = and(eq(alerts.id, id), lte(alerts.runAt, now));
  return (
    (
      await db
        .update(alerts)
        .set({ runAt: now + leaseMs })
        .where(due)
        .returning()
    )[0] ?? null
  );
}

export async function postponeAlert(
  { db, tables: { alerts } }: Queries,
  { id, ...changes }: Pick<Row<"alerts">, "id" | "runAt" | "failures" | "error">,
) {
  await db.update(alerts).set(changes).where(eq(alerts.id, id));
}

export async function deleteAlert({ db, tables: { alerts } }: Queries, { id }: { id: string }) {
  await db.delete(alerts).where(eq(alerts.id, id));
}

/** True if there may be more. */
export async function pruneAlerts(
  { db, dialect, tables: { alerts } }: Queries,
  { beforeId, limit }: { beforeId: string; limit: number },
) {
  const old = await db.select({ id: alerts.id }).from(alerts).where(lt(alerts.id, beforeId)).limit(limit);
  const ids = old.map(({ id }) => id);
  if (ids.length > 0) await db.delete(alerts).where(dialect.oneOf(alerts.id, ids));
  return ids.length === limit;
}

import { and, desc, eq, gt, isNull, lt, lte, or, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";

const { placeholder } = sql;

const bestUnclaimed = prepared(({ db, tables: { operations } }) => {
  const { id, retryHash, retryCount, waiter, waitsUntil, expiresAt } = operations;
  return db
    .select({ id })
    .from(operations)
    .where(
      and(
        eq(retryHash, placeholder("hash")),
        gt(waitsUntil, placeholder("since")),
        or(isNull(waiter), lte(waitsUntil, placeholder("now"))),
        lt(retryCount, placeholder("count")),
        gt(expiresAt, placeholder("now")),
      ),
    )
    .orderBy(desc(retryCount), waitsUntil)
    .limit(1);
});

/**
 * Of those whose waiter left after `since`, and that were last tried with a lower count. The highest count goes first,
 * which leaves the others for retries that could not take it.
 */
export async function unclaimedOperation(
  q: Queries,
  args: { hash: string; count: number; since: number; now: number },
) {
  const [found] = await bestUnclaimed(q).execute(args);
  return found && q.operations.get(found.id);
}

const firstUnanswered = prepared(({ db, tables: { operations } }) => {
  const { id, retryHash, state, waiter, waitsUntil, createdAt } = operations;
  return db
    .select({ id })
    .from(operations)
    .where(
      and(
        eq(retryHash, placeholder("hash")),
        lte(createdAt, placeholder("createdBy")),
        or(eq(state, "running"), and(sql`${waiter} is not null`, gt(waitsUntil, placeholder("now")))),
      ),
    )
    .limit(1);
});

/** One that is running, or whose answer a request is about to collect. */
export async function unansweredOperation(q: Queries, args: { hash: string; createdBy: number; now: number }) {
  const [found] = await firstUnanswered(q).execute(args);
  return found && q.operations.get(found.id);
}

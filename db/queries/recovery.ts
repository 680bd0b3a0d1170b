import { and, eq, isNull, lte, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";
import { LIMIT } from "./paging.ts";

/** Two queries, since each is then a range of the index however many keys are held. */
const heldKeys = (neverAsked: boolean) =>
  prepared(({ db, tables: { operations } }) =>
    db
      .select({ operationId: operations.id, customerId: operations.customerId })
      .from(operations)
      .where(
        and(
          sql`${operations.state} = 'held'`,
          eq(operations.api, sql.placeholder("api")),
          eq(operations.route, sql.placeholder("route")),
          neverAsked ? isNull(operations.askAt) : lte(operations.askAt, sql.placeholder("now")),
        ),
      )
      .orderBy(operations.askAt)
      .limit(LIMIT),
  );

const [neverAsked, dueAgain] = [heldKeys(true), heldKeys(false)];

/** A route's held operations that `recover` is to be asked about now, the newly held first. */
export async function keysToAskAbout(q: Queries, args: { api: string; route: string; now: number; limit: number }) {
  const fresh = await neverAsked(q).execute(args);
  return [...fresh, ...(await dueAgain(q).execute(args))].slice(0, args.limit);
}

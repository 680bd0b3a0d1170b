import { and, count, eq, lte, notExists, or, sql } from "drizzle-orm";
import { countParts, isLarge, type LargeBody, type StoredBody } from "../large-body.ts";
import { prepared, type Queries } from "../session.ts";

const partOf = prepared(({ db, tables: { bodies, bodyParts: parts } }) =>
  db
    .select({ bytes: parts.bytes })
    .from(parts)
    .innerJoin(bodies, eq(bodies.id, parts.bodyId))
    .where(
      and(
        eq(parts.bodyId, sql.placeholder("id")),
        eq(parts.number, sql.placeholder("number")),
        eq(bodies.customerId, sql.placeholder("customerId")),
      ),
    ),
);

/** Undefined if the body has been deleted, or is another customer's. */
export const getBodyPart = async (q: Queries, args: { customerId: string; id: string; number: number }) =>
  (await partOf(q).execute(args))[0]?.bytes;

/** For reports. Calls read a part at a time, so that others get their turns in between. */
export async function wholeBody(q: Queries, customerId: string, body: StoredBody | null): Promise<Uint8Array | null> {
  if (!isLarge(body)) return body;
  const parts: Uint8Array[] = [];
  for (let number = 0; number < countParts(body); number++) {
    const part = await getBodyPart(q, { customerId, id: body.id, number });
    if (!part) return null;
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** Also locks the bodies' rows, which keeps the sweeper and a command that is about to name one from overlapping. */
export async function checkBodiesAt({ db, dialect, tables: { bodies } }: Queries, ids: string[], checkAt: number) {
  if (ids.length > 0) await db.update(bodies).set({ checkAt }).where(dialect.oneOf(bodies.id, ids));
}

const partCount = prepared(({ db, tables: { bodyParts } }) =>
  db
    .select({ parts: count() })
    .from(bodyParts)
    .where(eq(bodyParts.bodyId, sql.placeholder("id"))),
);

export const hasAllParts = async (q: Queries, body: LargeBody) =>
  (await partCount(q).execute({ id: body.id }))[0]?.parts === countParts(body);

/** After a change that may have dropped these operations' bodies, so that they go now and not at their next check. */
export async function recheckBodies({ db, dialect, tables: { bodies } }: Queries, operationIds: string[], now: number) {
  await db.update(bodies).set({ checkAt: now }).where(dialect.oneOf(bodies.operationId, operationIds));
}

export async function bodiesToCheck({ db, tables: { bodies } }: Queries, now: number, limit: number) {
  const due = db.select({ id: bodies.id }).from(bodies).where(lte(bodies.checkAt, now));
  return (await due.orderBy(bodies.checkAt).limit(limit)).map(({ id }) => id);
}

/** Those of `ids` that no row names. */
export async function unnamedBodies({ db, dialect, tables }: Queries, ids: string[]) {
  const { bodies, operations, jobs, webhookEvents: events } = tables;
  const { name } = bodies;
  const inOperation = db
    .select({ id: operations.id })
    .from(operations)
    .leftJoin(jobs, eq(jobs.id, operations.jobId))
    .where(
      and(
        eq(operations.id, bodies.operationId),
        or(eq(operations.answerBody, name), eq(operations.requestBody, name), eq(jobs.largeResult, name)),
      ),
    );
  const inEvent = db.select({ id: events.id }).from(events).where(eq(events.largeResult, name));
  const unnamed = and(dialect.oneOf(bodies.id, ids), notExists(inOperation), notExists(inEvent));
  return (await db.select({ name }).from(bodies).where(unnamed)).map(({ name }) => name);
}

export async function deleteBodies({ db, dialect, tables: { bodies, bodyParts } }: Queries, ids: string[]) {
  if (ids.length === 0) return;
  await db.delete(bodyParts).where(dialect.oneOf(bodyParts.bodyId, ids));
  await db.delete(bodies).where(dialect.oneOf(bodies.id, ids));
}

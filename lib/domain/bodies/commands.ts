// A large body is written first, a few parts at a time, and then the command that stores it names it. So no transaction is
// long, and no row is slow to read. A crash in between leaves parts that nothing names, and the sweeper deletes those.

import type { LargeBody } from "../../../db/large-body.ts";
import { bodiesToCheck, checkBodiesAt, deleteBodies, hasAllParts, unnamedBodies } from "../../../db/queries/bodies.ts";
import type { Queries } from "../../../db/session.ts";
import { DAY, MINUTE } from "../../base/util/time.ts";
import { MIB } from "../../base/util/units.ts";
import { settleJob } from "../jobs/commands.ts";
import { claim } from "../operations/claim.ts";
import { settle } from "../operations/settle.ts";
import { stopWaiting } from "../operations/takeover.ts";
import { settleAsk } from "../recovery/commands.ts";

/** How long a body has for all of its parts, and its command, to arrive. */
const WRITING_MS = 10 * MINUTE;
const CHECKED_AT_ONCE = 200;
const DELETED_AT_ONCE_BYTES = 16 * MIB;

export interface BodyArgs {
  customerId: string;
  body: LargeBody;
  now: number;
}

export type PartArgs = BodyArgs & { number: number; bytes: Uint8Array };

export function putBodyPart(q: Queries, { customerId, body, number, bytes, now }: PartArgs): void {
  q.bodies.insert({ id: body.id, name: body, customerId, operationId: null, checkAt: now + WRITING_MS });
  q.bodyParts.insert({ bodyId: body.id, number, bytes });
}

/** If the sweeper came between two parts, the later one has made the body's row again. */
export async function confirmBody(q: Queries, { body }: BodyArgs): Promise<void> {
  if (!(await hasAllParts(q, body))) throw sweptAway();
}

const sweptAway = () => new Error("A large body was swept away before its command arrived");

const STORING = { claim, settle, settleAsk, settleJob, stopWaiting };

export type Storing = typeof STORING;
type Command = (q: Queries, args: object) => Promise<{ operationId?: string } | number | string | undefined>;

/** Runs a command whose arguments name a large body, and gives its result. It adds no query to its batch. */
export async function withLargeBody(
  q: Queries,
  {
    command,
    args,
    body,
    now,
  }: BodyArgs & { command: keyof Storing; args: { customerId: string; operationId?: string } },
): Promise<unknown> {
  const row = await q.bodies.get(body.id);
  if (!row) throw sweptAway();
  const result = await (STORING[command] as unknown as Command)(q, args);
  // A claim decides on its operation only now. If the command did not keep the body, the check that is due finds so.
  const operationId = (typeof result === "object" ? result : args).operationId ?? null;
  q.bodies.update(row, { operationId, checkAt: now });
  return result;
}

/** One bounded step of deleting the bodies that no row names any more. True if there may be more to do. */
export async function sweepBodies(q: Queries, { now }: { now: number }): Promise<boolean> {
  const due = await bodiesToCheck(q, now, CHECKED_AT_ONCE);
  if (due.length === 0) return false;
  await checkBodiesAt(q, due, now + DAY);

  const [deleted, left]: [string[], string[]] = [[], []];
  let bytes = 0;
  for (const { id, length } of await unnamedBodies(q, due)) {
    (bytes < DELETED_AT_ONCE_BYTES ? deleted : left).push(id);
    bytes += length;
  }
  await deleteBodies(q, deleted);
  await checkBodiesAt(q, left, now);
  return left.length > 0 || due.length === CHECKED_AT_ONCE;
}

import type { Connection } from "../../db/connection.ts";
import { ConnectionLost, failsForGood } from "../../db/errors.ts";
import type { LargeBody } from "../../db/large-body.ts";
import { createSession, type Queries } from "../../db/session.ts";
import { BULK_WRITES, CATALOG } from "./catalog.ts";
import type { Lane } from "./lanes.ts";
import { type Executor, type Hints, type Invocation, PUT_OFF, type Reply, rootCause } from "./protocol.ts";

type Commands = Record<string, (q: Queries, args: Hints) => unknown>;

/** A batch that took this long to fail was waiting for a lock, and each of its commands would wait as long again. */
const SLOW_FAILURE_MS = 2000;

/**
 * Commands that make queries of their own wait for PostgreSQL each time, and all in the batch wait with them. So beside
 * other customers, one that has taken this long has the rest of its commands put off.
 */
const CUSTOMER_MS = 4;

/** Runs each batch in one transaction, so that no reply leaves before the commit. One batch at a time. */
export function createRunner(connection: Connection, lane: Lane): Executor {
  const session = createSession(connection);
  const commands = CATALOG[lane] as unknown as Commands;

  async function runAll(q: Queries, batch: Invocation[], hasCompany?: () => boolean): Promise<Reply[]> {
    if (lane === "write") await lockAndReadAhead(q, batch);
    const usedMs = hasCompany && lane === "write" ? new Map<Hints["customerId"], number>() : null;
    const replies: Reply[] = [];
    for (const [name, args] of batch) {
      const used = usedMs?.get(args.customerId) ?? 0;
      const began = usedMs ? performance.now() : 0;
      replies.push(used > CUSTOMER_MS && hasCompany?.() ? PUT_OFF : { value: await commands[name]?.(q, args) });
      usedMs?.set(args.customerId, used + performance.now() - began);
    }
    return replies;
  }

  async function run(batch: Invocation[], hasCompany?: () => boolean): Promise<Reply[]> {
    const started = performance.now();
    try {
      return await session.transaction((q) => runAll(q, batch, hasCompany));
    } catch (error) {
      const lost = error instanceof ConnectionLost;
      const lasting = failsForGood(error);
      if (batch.length === 1 || lost || (!lasting && performance.now() - started > SLOW_FAILURE_MS)) {
        return batch.map(() => ({ error: rootCause(error), inDoubt: lost && error.inDoubt, lasting }));
      }
      // One command may have spoiled the batch. Halving it finds which, and lets the others succeed.
      const half = Math.ceil(batch.length / 2);
      return [...(await run(batch.slice(0, half))), ...(await run(batch.slice(half)))];
    }
  }

  return (batch, _, hasCompany) => run(batch, hasCompany);
}

/** Customers come first: their rows are the locks under which the others are read. */
async function lockAndReadAhead(q: Queries, batch: Invocation[]): Promise<void> {
  const customers: string[][] = [];
  const operations: string[][] = [];
  const scopes: string[][] = [];
  const jobs: string[][] = [];
  const bodies: string[][] = [];
  for (const [name, given] of batch) {
    const naming = name === "withLargeBody" ? (given as { args: Hints; body: LargeBody }) : null;
    const { customerId, operationId, scope, jobId } = naming?.args ?? given;
    if (!customerId || BULK_WRITES.includes(name)) continue;
    if (naming) bodies.push([naming.body.id]);
    customers.push([customerId]);
    if (operationId) operations.push([operationId]);
    if (scope) scopes.push([scope.key, scope.hash]);
    if (jobId) jobs.push([jobId]);
  }
  await Promise.all([
    q.customers.load(customers),
    q.operations.load(operations),
    q.operations.loadByAlias(scopes),
    q.jobs.load(jobs),
    q.bodies.load(bodies),
  ]);
}

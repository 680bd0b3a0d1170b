import type { Connection } from "../../db/connection.ts";
import { ConnectionLost, failsForGood } from "../../db/errors.ts";
import { createSession, type Queries } from "../../db/session.ts";
import { CATALOG } from "./catalog.ts";
import type { Lane } from "./lanes.ts";
import { type Executor, type Hints, type Invocation, type Reply, rootCause } from "./protocol.ts";

type Commands = Record<string, (q: Queries, args: Hints) => unknown>;

/** A batch that took this long to fail was waiting for a lock, and each of its commands would wait as long again. */
const SLOW_FAILURE_MS = 2000;

/** Runs each batch in one transaction, so that no reply leaves before the commit. One batch at a time. */
export function createRunner(connection: Connection, lane: Lane): Executor {
  const session = createSession(connection);
  const commands = CATALOG[lane] as unknown as Commands;

  async function runAll(q: Queries, batch: Invocation[]): Promise<Reply[]> {
    if (lane === "write") await lockAndReadAhead(q, batch);
    const replies: Reply[] = [];
    for (const [name, args] of batch) replies.push({ value: await commands[name]?.(q, args) });
    return replies;
  }

  async function run(batch: Invocation[]): Promise<Reply[]> {
    const started = performance.now();
    try {
      return await session.transaction((q) => runAll(q, batch));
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

  return run;
}

/** Customers come first: their rows are the locks under which the others are read. */
async function lockAndReadAhead(q: Queries, batch: Invocation[]): Promise<void> {
  const customers: string[][] = [];
  const operations: string[][] = [];
  const scopes: string[][] = [];
  const jobs: string[][] = [];
  for (const [name, { customerId, operationId, scope, jobId }] of batch) {
    // A part decides nothing, and its lock would hold up every batch that has a call of its customer's.
    if (!customerId || name === "putBodyPart") continue;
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
  ]);
}

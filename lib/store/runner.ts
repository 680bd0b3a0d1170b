import type { Connection, Lane } from "../../db/connection.ts";
import { ConnectionLost, createSession, type Queries } from "../../db/session.ts";
import { CATALOG } from "./catalog.ts";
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
      if (batch.length === 1 || lost || performance.now() - started > SLOW_FAILURE_MS) {
        return batch.map(() => ({ error: rootCause(error), inDoubt: lost && error.inDoubt }));
      }
      // One command spoiled the batch. Alone, it fails and the others succeed.
      const replies: Reply[] = [];
      for (const invocation of batch) replies.push(...(await run([invocation])));
      return replies;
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
  for (const [, { customerId, operationId, scope, jobId }] of batch) {
    if (!customerId) continue;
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

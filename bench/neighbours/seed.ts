// Fills a store with what would take a month, or 100,000 customers, to happen.
import { getTableColumns, getTableName, type Table } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { pino } from "pino";
import { connect } from "../../db/connection.ts";
import { resolveConfig } from "../../lib/base/config/resolve.ts";
import { DAY, HOUR, MINUTE } from "../../lib/base/util/time.ts";
import { type Call, openCall } from "../../lib/gateway/call.ts";
import { logRow } from "../../lib/gateway/log-row.ts";
import { answerCall } from "../../lib/gateway/pipeline.ts";
import type { Runtime } from "../../lib/runtime/runtime.ts";
import { startRuntime } from "../../lib/server/start.ts";
import { stopRuntime } from "../../lib/server/stop.ts";
import { configFor } from "./oncegate.config.ts";
import type { Stage } from "./scene.ts";

/** Runs a node in this process, in place of the server, with a clock that is `aheadMs` ahead. */
async function inPlaceOf(
  { server, backendUrl }: Stage,
  aheadMs: number,
  work: (runtime: Runtime) => Promise<void>,
): Promise<void> {
  await server.process.stop();
  const runtime = await startRuntime(resolveConfig(configFor(backendUrl)), {
    data: server.data,
    databaseUrl: server.databaseUrl ?? null,
    redisUrl: null,
    singleNode: true,
    background: false,
    clock: { now: () => Date.now() + aheadMs },
    logger: pino({ level: "error" }),
  });
  await work(runtime).finally(() => stopRuntime(runtime));
  await server.process.start();
}

function callTo(runtime: Runtime, path: string): Call {
  const incoming = { method: "POST", target: path, headers: {}, body: null, address: null, secure: false };
  return openCall(runtime, { ...incoming, hungUp: () => false }, { path, search: "" });
}

export const CHARTED_ROUTES = 5;

/** For each minute of 30 days, calls to some routes, quick and slow. Only their rollups are written. */
export const seedTraffic = (stage: Stage) =>
  inPlaceOf(stage, 0, async (runtime) => {
    const call = callTo(runtime, "/");
    const row = logRow(call, { status: 200 });
    const now = Date.now();
    for (let at = now - 29.9 * DAY; at < now; at += MINUTE) {
      for (const { name: route } of call.api.routes.slice(0, CHARTED_ROUTES)) {
        for (const durationMs of [3, 300]) runtime.log.record({ ...row, at, route, durationMs }, null, true);
      }
      if (at % (15 * MINUTE) < MINUTE) await runtime.log.flush();
    }
  });

/** Copies a table's one row, with a number after each of these columns. */
function copying(table: Table, numbered: string[], copies: number): string {
  const columns = Object.keys(getTableColumns(table)).map(toSnakeCase);
  const values = columns.map((name) => (numbered.includes(name) ? `"${name}" || n` : `"${name}"`));
  return `insert into ${getTableName(table)} ("${columns.join('", "')}")
    with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${copies})
    select ${values} from numbers, (select * from ${getTableName(table)} order by id desc limit 1) as newest`;
}

/** So many customers, each with a job that is due in an hour, as one in back-off is. All are copies of the first. */
export const seedWaitingJobs = (stage: Stage, count: number) =>
  inPlaceOf(stage, HOUR, async (runtime) => {
    const call = callTo(runtime, "/jobs/small");
    const identity = { customer: "waiting", name: null, plan: null, user: null };
    call.caller = await runtime.directory.byIdentity(call.api, identity);
    const { status } = await answerCall(runtime, call);
    if (status !== 202) throw new Error(`A job was answered ${status}`);

    const connection = await connect(runtime.location, "write");
    const { customers, operations, jobs } = connection.dialect.tables;
    await connection.begin();
    await connection.execute(copying(customers, ["id", "external_id"], count), []);
    await connection.execute(copying(operations, ["id", "customer_id", "job_id"], count), []);
    await connection.execute(copying(jobs, ["id", "customer_id", "operation_id"], count), []);
    // PostgreSQL would have done so by the time that it had so many.
    if (connection.dialect.name === "postgres") await connection.execute("analyze", []);
    await connection.commit([]);
    await connection.close();
  });

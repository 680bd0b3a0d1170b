// Fills a store with what would take a month, or 100,000 customers, to happen. It goes through the gateway's own code.
import { pino } from "pino";
import { resolveConfig } from "../../lib/base/config/resolve.ts";
import { DAY, HOUR, MINUTE } from "../../lib/base/util/time.ts";
import { newCustomer } from "../../lib/domain/customers/customers.ts";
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

/** So many customers, each with a job that is due in an hour, as one in back-off is. */
export const seedWaitingJobs = (stage: Stage, customers: number) =>
  inPlaceOf(stage, HOUR, async (runtime) => {
    async function addOne() {
      const call = callTo(runtime, "/jobs/small");
      const fresh = newCustomer(call.api, { name: "Customer" }, call.at);
      await runtime.store.write.ensureCustomer({ ...fresh, externalId: fresh.id, apis: [] });
      call.caller = await runtime.directory.byIdentity(call.api, {
        customer: fresh.id,
        name: null,
        plan: null,
        user: null,
      });
      const { status } = await answerCall(runtime, call);
      if (status !== 202) throw new Error(`A job was answered ${status}`);
    }
    for (let done = 0; done < customers; done += 500) await Promise.all(Array.from({ length: 500 }, addOne));
  });

import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Location } from "../../db/connection.ts";
import { type Api, apiSchema } from "../base/config/api.ts";
import { type Config, SetupError } from "../base/config/resolve.ts";
import { createCounters } from "../base/limits/counters.ts";
import { Loop, type Service } from "../base/loop.ts";
import { SECOND } from "../base/util/time.ts";
import { builtinRoutes } from "../gateway/builtins/index.ts";
import { createReferences } from "../reference/references.ts";
import { leaseKeeper } from "../runtime/attempt.ts";
import { Directory } from "../runtime/directory.ts";
import { createIdentify } from "../runtime/identity.ts";
import { Load } from "../runtime/load.ts";
import { logServices, RequestLog } from "../runtime/log/request-log.ts";
import { TrafficTotals } from "../runtime/log/totals.ts";
import { type RuntimeOptions, resolveOptions } from "../runtime/options.ts";
import { Router } from "../runtime/router/router.ts";
import type { HostedApi, Runtime } from "../runtime/runtime.ts";
import { Upstream } from "../runtime/upstream/upstream.ts";
import { describeLocation, locate } from "../store/location.ts";
import { rootCause } from "../store/protocol.ts";
import { openStore } from "../store/store.ts";
import { jobWorker } from "../workers/jobs/worker.ts";
import { opsPruner } from "../workers/pruner.ts";
import { sweeper } from "../workers/sweeper.ts";
import { webhookServices } from "../workers/webhooks/worker.ts";

/** Opens the store and the counters, checks them against the config, and starts the background work. */
export async function startRuntime(config: Config, options: RuntimeOptions): Promise<Runtime> {
  const settings = resolveOptions(options);
  const { clock, logger, redisUrl, redisPrefix } = settings;
  const location = locate(settings);
  const node = `${hostname()}:${process.pid}`;
  const store = await openLocated(location, settings.workerScript);

  const runtime: Runtime = {
    config,
    settings,
    location,
    node,
    apis: [],
    nowhere: nowhere(config),
    clock,
    logger,
    store,
    counters: createCounters({ redisUrl: redisUrl ?? undefined, redisPrefix, logger }),
    directory: new Directory(store, clock),
    log: new RequestLog(store, clock, node),
    totals: new TrafficTotals(),
    load: new Load(),
    loop: new Loop(logger),
    references: createReferences(() => runtime),
    attempts: new Set(),
    stopping: false,
    closed: false,
  };
  runtime.log.onTraffic = (rows) => runtime.totals.add(rows);
  runtime.apis.push(...config.apis.map((api) => host(runtime, api)));
  runtime.loop.add(...services(runtime));
  try {
    await assertPlansExist(runtime);
  } catch (error) {
    await stopRuntime(runtime);
    throw error;
  }
  if (settings.background) runtime.loop.start();
  return runtime;
}

/** Opens the store, or says where it is and why that failed. */
export const openLocated = (location: Location, workerScript?: URL) =>
  openStore(location, workerScript).catch((error) => {
    throw new SetupError(`The store (${describeLocation(location)}) cannot be opened: ${rootCause(error)}.`);
  });

function host(runtime: Runtime, api: Api): HostedApi {
  const routes = [...api.routes, ...builtinRoutes(runtime, api)];
  return {
    ...api,
    routes,
    mounted: true,
    router: new Router(routes),
    backend: api.upstream ? new Upstream(api.upstream) : null,
    identify: createIdentify(api),
  };
}

function nowhere({ apis }: Config): HostedApi {
  // Its errors link to the first API's reference page.
  const api = apiSchema.parse({ name: apis[0]?.name, mount: "/", routes: {} });
  return { ...api, mounted: false, router: new Router([]), backend: null, identify: null };
}

function services(runtime: Runtime): Service[] {
  const { directory, counters, clock } = runtime;
  return [
    {
      name: "store",
      everyMs: 250,
      async run() {
        await directory.poll();
        await directory.assertFit();
        return false;
      },
    },
    {
      name: "counters",
      everyMs: SECOND,
      async run() {
        counters.sweep(clock.now());
        return false;
      },
    },
    leaseKeeper(runtime),
    sweeper(runtime),
    jobWorker(runtime),
    ...webhookServices(runtime),
    opsPruner(runtime),
    ...logServices(runtime),
  ];
}

async function assertPlansExist({ store, config }: Runtime): Promise<void> {
  for (const { api: name, plan, customers } of await store.read.plansInUse()) {
    const api = config.apis.find((api) => api.name === name);
    if (!api || Object.hasOwn(api.plans, plan)) continue;
    throw new SetupError(
      `The API "${name}" has no plan "${plan}" in the config, but ${customers} of its customers ` +
        `${customers === 1 ? "is" : "are"} on it. Put the plan back, move them to another, and then remove it.`,
    );
  }
}

/** How long a stopping node lets a delivery, or a job that is safe to rerun, go on before it leaves it to another. */
const JOB_GRACE_MS = 2 * SECOND;
/** How long it goes on trying to store results while the store is down. */
const OUTAGE_GRACE_MS = 30 * SECOND;

/** Stops new work and waits for what is running, which its timeouts bound. */
export async function stopRuntime(runtime: Runtime): Promise<void> {
  const { load, attempts, loop, log, store, counters, apis } = runtime;
  runtime.stopping = true;
  const began = performance.now();
  let storeSeenAt = began;
  while (load.total.calls > 0 || attempts.size > 0) {
    await sleep(20);
    const now = performance.now();
    if (now - began > JOB_GRACE_MS)
      for (const attempt of attempts) if (attempt.interruptible) attempt.abort("stopping");
    if (await store.write.ping().catch(() => false)) storeSeenAt = now;
    else if (now - storeSeenAt > OUTAGE_GRACE_MS) break;
  }
  runtime.closed = true;
  await loop.stop();
  try {
    do await log.flush();
    while (log.isBehind(Number.POSITIVE_INFINITY));
  } catch (error) {
    runtime.logger.warn({ cause: rootCause(error) }, "The last rows of the request log could not be stored");
  }
  await Promise.all([store.close(), counters.close(), ...apis.map(({ backend }) => backend?.close())]);
}

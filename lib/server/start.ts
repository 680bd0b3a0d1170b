import { setTimeout as sleep } from "node:timers/promises";
import type { Location } from "../../db/connection.ts";
import { type Config, SetupError } from "../base/config/resolve.ts";
import { createCounters } from "../base/limits/counters.ts";
import { Loop, type Service } from "../base/loop.ts";
import { SECOND } from "../base/util/time.ts";
import { leaseKeeper } from "../runtime/attempt.ts";
import { Attention } from "../runtime/attention.ts";
import { Directory } from "../runtime/directory.ts";
import { Load } from "../runtime/load.ts";
import { logServices, RequestLog } from "../runtime/log/request-log.ts";
import { TrafficTotals } from "../runtime/log/totals.ts";
import { nameNode } from "../runtime/node-name.ts";
import { type RuntimeOptions, resolveOptions } from "../runtime/options.ts";
import type { NodeParts, Runtime } from "../runtime/runtime.ts";
import { describeLocation, locate } from "../store/location.ts";
import { rootCause } from "../store/protocol.ts";
import { openStore, type StoreOptions } from "../store/store.ts";
import { alertServices } from "../workers/alerts.ts";
import { attentionServices } from "../workers/attention.ts";
import { jobWorker } from "../workers/jobs/worker.ts";
import { opsPruner } from "../workers/pruner.ts";
import { sweeper } from "../workers/sweeper.ts";
import { webhookServices } from "../workers/webhooks/worker.ts";
import { hostConfig } from "./host.ts";

/** Opens the store and the counters, checks them against the config, and starts the background work. */
export async function startRuntime(
  config: Config,
  options: RuntimeOptions & Pick<StoreOptions, "serving">,
): Promise<Runtime> {
  const settings = resolveOptions(options);
  const { clock, logger, redisUrl, redisPrefix } = settings;
  const location = locate(settings);
  const node = nameNode();
  const { workerScript, serving } = options;
  const store = await openLocated(location, { workerScript, serving, progress: (line) => logger.info(line) });

  const parts: NodeParts = {
    settings,
    location,
    node,
    clock,
    logger,
    store,
    counters: createCounters({ redisUrl: redisUrl ?? undefined, redisPrefix, logger }),
    directory: new Directory(store, clock),
    log: new RequestLog(store, clock, node),
    attention: new Attention(store, clock, node),
    totals: new TrafficTotals(),
    load: new Load(),
    loop: new Loop(logger),
    attempts: new Set(),
    stopping: false,
    closed: false,
  };
  const runtime: Runtime = Object.assign(parts, { config: hostConfig(parts, config) });
  runtime.log.onTraffic = (rows) => runtime.totals.add(rows);
  runtime.loop.add(...services(runtime));
  try {
    await assertPlansExist(runtime);
    const fault = await runtime.counters.findFault?.();
    if (fault) throw new SetupError(`Redis cannot count calls: ${fault}`);
  } catch (error) {
    await stopRuntime(runtime);
    throw error;
  }
  if (settings.background) runtime.loop.start();
  return runtime;
}

/** Opens the store, or says where it is and why that failed. */
export const openLocated = (location: Location, options: StoreOptions = { progress: console.error }) =>
  openStore(location, options).catch((error) => {
    if (error instanceof SetupError) throw error;
    throw new SetupError(`The store (${describeLocation(location)}) cannot be opened: ${rootCause(error)}.`);
  });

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
    ...attentionServices(runtime),
    ...alertServices(runtime),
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
  const { load, attempts, loop, log, store, counters } = runtime;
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
    await runtime.attention.flush();
  } catch (error) {
    runtime.logger.warn({ cause: rootCause(error) }, "The last rows of the request log could not be stored");
  }
  await Promise.all([store.close(), counters.close(), ...runtime.config.apis.map(({ backend }) => backend?.close())]);
}

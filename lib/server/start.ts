import type { Location } from "../../db/connection.ts";
import { SteadyClock } from "../base/clock.ts";
import { type Config, SetupError } from "../base/config/resolve.ts";
import { createCounters } from "../base/limits/counters.ts";
import { Loop, type Service } from "../base/loop.ts";
import { SECOND } from "../base/util/time.ts";
import { formatDuration } from "../base/util/units.ts";
import { leaseKeeper } from "../runtime/attempt.ts";
import { Attention } from "../runtime/attention.ts";
import { BodyThread } from "../runtime/body-thread.ts";
import { Directory } from "../runtime/directory.ts";
import { eraser } from "../runtime/erase.ts";
import { heartbeat } from "../runtime/heartbeat.ts";
import { logServices, RequestLog } from "../runtime/log/request-log.ts";
import { TrafficTotals } from "../runtime/log/totals.ts";
import { nameNode } from "../runtime/node-name.ts";
import { type RuntimeOptions, resolveOptions } from "../runtime/options.ts";
import { RecentCalls } from "../runtime/recent-calls.ts";
import type { NodeParts, Runtime } from "../runtime/runtime.ts";
import { Shares } from "../runtime/shares/shares.ts";
import { describeLocation, locate } from "../store/location.ts";
import { rootCause } from "../store/protocol.ts";
import { openStore, type StoreOptions } from "../store/store.ts";
import { alertServices } from "../workers/alerts.ts";
import { attentionServices } from "../workers/attention.ts";
import { jobResumer } from "../workers/jobs/resumer.ts";
import { jobWorker } from "../workers/jobs/worker.ts";
import { opsPruner } from "../workers/pruner.ts";
import { recoveryWorker } from "../workers/recovery.ts";
import { bodySweeper, sweeper } from "../workers/sweeper.ts";
import { targetServices } from "../workers/targets.ts";
import { webhookServices } from "../workers/webhooks/worker.ts";
import { hostConfig } from "./host.ts";
import { assertPlansExist } from "./reload/replace.ts";
import { stopRuntime } from "./stop.ts";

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
  const attention = new Attention(store, clock, node);

  const parts: NodeParts = {
    settings,
    location,
    node,
    startedAt: clock.now(),
    clock,
    logger,
    store,
    counters: createCounters({ redisUrl: redisUrl ?? undefined, redisPrefix, logger }),
    directory: new Directory(store, clock),
    log: new RequestLog(store, clock, node, { logger, attention }),
    attention,
    totals: new TrafficTotals(),
    shares: new Shares(),
    bodyThread: new BodyThread(workerScript && new URL("bodies.js", workerScript), logger),
    loop: new Loop(logger),
    attempts: new Set(),
    recentCalls: new RecentCalls(),
    onStop: new Set(),
    stopping: false,
    closed: false,
  };
  const runtime: Runtime = Object.assign(parts, { config: hostConfig(parts, config) });
  runtime.log.onTraffic = (rows) => runtime.totals.add(rows);
  if (clock instanceof SteadyClock) clock.onJump = (byMs) => reportJump(runtime, byMs);
  runtime.loop.add(...services(runtime));
  try {
    await assertPlansExist(store, config);
    // Before any call, since one to a public route does not wait to learn what is paused.
    await runtime.directory.poll();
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

function reportJump({ logger, attention }: Runtime, byMs: number): void {
  const size = formatDuration(Math.round(Math.abs(byMs) / SECOND) * SECOND);
  const detail = `This node's clock went ${size} ${byMs > 0 ? "ahead" : "back"}.`;
  logger.error({ by_ms: Math.round(byMs) }, "The clock jumped. The new time is used once it has held for ten minutes");
  attention.report({ type: "clock.jumped", detail });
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
    bodySweeper(runtime),
    recoveryWorker(runtime),
    jobResumer(runtime),
    jobWorker(runtime),
    ...webhookServices(runtime),
    opsPruner(runtime),
    ...logServices(runtime),
    ...targetServices(runtime),
    ...attentionServices(runtime),
    ...alertServices(runtime),
    heartbeat(runtime),
    eraser(runtime),
  ];
}

import type { TargetState } from "../../db/tables/targets.ts";
import type { Service } from "../base/loop.ts";
import { SECOND } from "../base/util/time.ts";
import type { TargetChange } from "../domain/targets/commands.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Target } from "../runtime/upstream/target.ts";

/** How many changes wait for a store that is down. */
const MAX_UNSTORED = 1000;

/** Probes the targets of the config in force, and tells the log, "Needs attention" and the history how they stand. */
export function targetServices(runtime: Runtime): Service[] {
  const { attention, clock, logger, node, store } = runtime;
  const known = new Map<Target, { api: string; state: TargetState | null }>();
  const unstored: TargetChange[] = [];

  function clear(api: string, { url }: Target) {
    for (const type of ["upstream.down", "upstream.failing"] as const) attention.clear({ type, api, subject: url });
  }

  function publish(api: string, target: Target) {
    const { state, reason } = target.standing;
    const before = known.get(target)?.state ?? null;
    const isKnown = target.probe.asked || reason !== null;
    known.set(target, { api, state: isKnown ? state : null });
    if (!isKnown || state === before) return;

    const { url } = target;
    clear(api, target);
    if (state !== "up") {
      attention.raise({ type: `upstream.${state}`, api, subject: url, detail: reason });
      logger.warn({ api, url, reason }, `A target is ${state}`);
    } else if (before) logger.info({ api, url }, "A target is up again");
    if (unstored.length < MAX_UNSTORED) unstored.push({ api, url, state, reason, node, at: clock.now() });
  }

  async function watch() {
    const current = new Map(
      runtime.config.apis.flatMap(
        ({ name, backend }) => backend?.targets.map((target) => [target, name] as const) ?? [],
      ),
    );
    for (const [target, { api }] of known) {
      if (current.has(target)) continue;
      known.delete(target);
      target.probe.stop();
      clear(api, target);
    }
    for (const [target, api] of current) {
      target.errors.everySecond();
      publish(api, target);
      target.probe.everySecond();
    }
    return false;
  }

  // A service of its own, so that probes go on while the store is down.
  async function record() {
    for (let change = unstored[0]; change; change = unstored[0]) {
      await store.write.recordTargetChange(change);
      unstored.shift();
    }
    return false;
  }

  return [
    { name: "probes", everyMs: SECOND, run: watch },
    { name: "target history", everyMs: 0, run: record },
  ];
}

import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../base/util/time.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Shorter than the probes of load balancers wait, so that they hear why. */
const PATIENCE_MS = 0.9 * SECOND;

/** Why this node should get no traffic, or null. The store's own words stay in the log, since anyone may ask. */
export async function findFault(runtime: Runtime): Promise<string | null> {
  if (runtime.stopping) return "This node is stopping.";
  const asked = runtime.directory.poll().then(
    () =>
      runtime.directory.unfit ??
      (runtime.log.failing ? "The store takes no writes. Is its disk full?" : runtime.recentCalls.fault),
    () => "The store cannot be reached.",
  );
  const timer = new AbortController();
  const silence = sleep(PATIENCE_MS, "The store does not answer.", { signal: timer.signal });
  return Promise.race([asked, silence]).finally(() => timer.abort());
}

export interface Health {
  ok: boolean;
  reason: string | null;
  store: Runtime["location"]["dialect"];
  counters: ReturnType<Runtime["counters"]["status"]>;
}

/** Counters that are out of reach are reported. They fail a node only if it refuses most calls for that. */
export async function health(runtime: Runtime): Promise<Response> {
  const reason = await findFault(runtime);
  const body: Health = {
    ok: reason === null,
    reason,
    store: runtime.location.dialect,
    counters: runtime.counters.status(),
  };
  return Response.json(body, { status: body.ok ? 200 : 503 });
}

import { MINUTE, minuteOf } from "../base/util/time.ts";
import type { Runtime } from "./runtime.ts";

/** The start of "the last few minutes", which are never shorter than a pool's window. */
export function recentSince({ config: { apis } }: Runtime, now: number): number {
  const pools = apis.flatMap(({ plans }) => Object.values(plans)).flatMap(({ pools }) => Object.values(pools));
  return minuteOf(now - Math.max(5 * MINUTE, ...pools.map(({ windowMs }) => windowMs)));
}

/** Counts held keys, failed jobs and the like, and brings "Needs attention" up to date. True if more is waiting. */
export async function recountAttention(runtime: Runtime): Promise<boolean> {
  const { store, attention, clock, config } = runtime;
  const now = clock.now();
  const apis = config.apis.map(({ name }) => name);
  const counts = await store.report.countAttention({ apis, refusedSince: recentSince(runtime, now), now });
  return attention.flush({ counts, at: now });
}

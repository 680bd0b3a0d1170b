import { MAX_RETRY_AFTER_MS } from "../../base/http/retry-after.ts";

/** The most that a wait is lengthened by. */
export const JITTER = 0.2;

/**
 * A wait of the schedule, or the longer one that the receiver asked for. It is lengthened at random, so that the
 * deliveries that failed in one outage do not all come back at the same moment.
 */
export function nextWaitMs(scheduledMs: number, askedMs = 0): number {
  const stretch = 1 + JITTER * Math.random();
  return Math.round(Math.max(scheduledMs * stretch, Math.min(askedMs * stretch, MAX_RETRY_AFTER_MS)));
}

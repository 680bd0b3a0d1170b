import { iso, MINUTE, minuteOf } from "@/lib/base/util/time";
import { parseDuration } from "@/lib/base/util/units";

/**
 * Turns a `since` such as "24h" into a time. It stays a length of time everywhere else, and becomes a time only as
 * each call is sent, so that a range slides. It starts on a whole minute, as the rollups behind a figure do.
 */
export function withStartTime<Args extends { since?: unknown }>(args: Args): Args {
  const span = typeof args.since === "string" && parseDuration(args.since);
  return span ? { ...args, since: iso(Math.max(0, minuteOf(Date.now() - span) + MINUTE)) } : args;
}

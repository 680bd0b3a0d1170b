import { HOUR, MINUTE, minuteOf } from "../base/util/time.ts";
import { invalid } from "./input.ts";

/** The whole minutes that a chart's time range touches: by default, the last sixty. */
export function minutesOf(range: { since?: number; until?: number }, now: number) {
  const until = Math.min(
    Math.ceil((range.until ?? Number.POSITIVE_INFINITY) / MINUTE) * MINUTE,
    minuteOf(now) + MINUTE,
  );
  const since = minuteOf(Math.max(0, range.since ?? until - HOUR));
  if (since >= until) throw invalid("since", "Must be before until, and not in the future");
  return { since, until };
}

import { oldestMinute } from "../../../db/queries/traffic.ts";
import type { Queries } from "../../../db/session.ts";
import { DAY, HOUR, MINUTE } from "../../base/util/time.ts";

const STEPS_MS = [MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY];
const MAX_STEPS = 96;
const MIN_SPAN_MS = 15 * MINUTE;

/**
 * Cuts a span of time into a chart's even steps, which are aligned to the clock. Time before the oldest rollup is left
 * out, so that a new install's chart is not one thin bar.
 */
export async function stepsOf(q: Queries, { until, ...span }: { since: number; until: number }) {
  const since = Math.max(span.since, Math.min((await oldestMinute(q)) ?? until, until - MIN_SPAN_MS));
  const fits = (stepMs: number) => until - since <= stepMs * MAX_STEPS;
  const stepMs = STEPS_MS.find(fits) ?? Math.ceil((until - since) / MAX_STEPS / DAY) * DAY;
  const startOf = (time: number) => time - (time % stepMs);
  const length = Math.max(0, Math.ceil((until - startOf(since)) / stepMs));
  return { stepMs, starts: Array.from({ length }, (_, step) => startOf(since) + step * stepMs) };
}

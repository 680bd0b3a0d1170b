import { DAY, HOUR, MINUTE } from "../util/time.ts";

const STEPS_MS = [MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY];
const MAX_STEPS = 96;

/** Cuts a span of time into a chart's even steps, which are aligned to the clock. */
export function stepsOf(since: number, until: number) {
  const fits = (stepMs: number) => until - since <= stepMs * MAX_STEPS;
  const stepMs = STEPS_MS.find(fits) ?? Math.ceil((until - since) / MAX_STEPS / DAY) * DAY;
  const startOf = (time: number) => time - (time % stepMs);
  const length = Math.max(0, Math.ceil((until - startOf(since)) / stepMs));
  return { stepMs, startOf, starts: Array.from({ length }, (_, step) => startOf(since) + step * stepMs) };
}

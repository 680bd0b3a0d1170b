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

export const total = <Row>(rows: Row[], value: (row: Row) => number) => rows.reduce((sum, row) => sum + value(row), 0);

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Row, Key>(rows: Row[], keyOf: (row: Row) => Key): Map<Key, [Row, ...Row[]]> {
  const groups = new Map<Key, [Row, ...Row[]]>();
  for (const row of rows) {
    const group = groups.get(keyOf(row));
    if (group) group.push(row);
    else groups.set(keyOf(row), [row]);
  }
  return groups;
}

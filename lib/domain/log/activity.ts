import { callsOverTime, requestRowsBack, spendingOverTime } from "../../../db/queries/activity.ts";
import type { Queries } from "../../../db/session.ts";
import { groupBy, sumOf } from "../../base/util/group.ts";
import { idBoundary, timeOfId } from "../../base/util/ids.ts";
import { iso, MINUTE, minuteOf, SECOND } from "../../base/util/time.ts";
import { stepsOf } from "./steps.ts";

/** The rollups count no statuses by customer, so the log is read. For a busy customer that shortens the period. */
const MAX_CALLS = 100_000;

function figuresOf(calls: { status: number; calls: number }[], spending: { spent: number }[]) {
  const between = (from: number, to: number) =>
    sumOf(calls, ({ status, calls }) => (status >= from && status < to ? calls : 0));
  const spent = sumOf(spending, ({ spent }) => spent);
  return { succeeded: between(0, 400), refused: between(400, 500), failed: between(500, 1000), spent };
}

/** One customer's calls and its spending, in the same steps of time. */
export async function customerActivity(q: Queries, args: { customerId: string; since: number; until: number }) {
  const { customerId, until } = args;
  const rangeOf = (prefix: string, since: number) => ({
    customerId,
    from: idBoundary(prefix, since),
    to: idBoundary(prefix, until),
  });
  const oldest = timeOfId((await requestRowsBack(q, rangeOf("req", args.since), MAX_CALLS)) ?? "");
  const since = oldest === undefined ? args.since : Math.min(minuteOf(oldest) + MINUTE, until - MINUTE);
  const { stepMs, starts } = await stepsOf(q, { since, until });
  const calls = await callsOverTime(q, { ...rangeOf("req", since), stepMs });
  const spending = await spendingOverTime(q, { ...rangeOf("led", since), stepMs });
  const [callsAt, spendingAt] = [groupBy(calls, ({ at }) => at), groupBy(spending, ({ at }) => at)];
  return {
    ...figuresOf(calls, spending),
    shortened_to: oldest === undefined ? null : iso(since),
    step_seconds: stepMs / SECOND,
    points: starts.map((at) => ({ at: iso(at), ...figuresOf(callsAt.get(at) ?? [], spendingAt.get(at) ?? []) })),
  };
}

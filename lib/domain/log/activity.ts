import { callsOverTime, requestRowsBack, spendingOverTime } from "../../../db/queries/activity.ts";
import type { Queries } from "../../../db/session.ts";
import { sumOf } from "../../base/util/group.ts";
import { idBoundary, timeOfId } from "../../base/util/ids.ts";
import { iso, MINUTE, minuteOf, SECOND } from "../../base/util/time.ts";
import { stepsOf } from "./steps.ts";

/** The rollups count no statuses by customer, so the log is read. For a very busy customer that shortens the period. */
const MAX_CALLS = 300_000;

/** One customer's calls and its spending, in the same steps of time. */
export async function customerActivity(q: Queries, args: { customerId: string; since: number; until: number }) {
  const { customerId, until } = args;
  const wanted = { customerId, from: idBoundary("req", args.since), to: idBoundary("req", until) };
  const oldest = timeOfId((await requestRowsBack(q, wanted, MAX_CALLS)) ?? "");
  const since = oldest === undefined ? args.since : Math.min(minuteOf(oldest) + MINUTE, until - MINUTE);
  const { stepMs, starts } = await stepsOf(q, { since, until });
  const steps = (prefix: string) =>
    starts.map((at) => ({
      from: idBoundary(prefix, Math.max(at, since)),
      to: idBoundary(prefix, Math.min(at + stepMs, until)),
    }));
  const counts = await callsOverTime(q, customerId, steps("req"));
  const spending = await spendingOverTime(q, customerId, steps("led"));
  const points = starts.map((at, step) => {
    const { calls = 0, errors = 0, failed = 0 } = counts[step] ?? {};
    return {
      at: iso(at),
      succeeded: calls - errors,
      refused: errors - failed,
      failed,
      spent: spending[step]?.spent ?? 0,
    };
  });
  const sum = (name: "succeeded" | "refused" | "failed" | "spent") => sumOf(points, (point) => point[name]);
  return {
    succeeded: sum("succeeded"),
    refused: sum("refused"),
    failed: sum("failed"),
    spent: sum("spent"),
    shortened_to: oldest === undefined ? null : iso(since),
    step_seconds: stepMs / SECOND,
    points,
  };
}

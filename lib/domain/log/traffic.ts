import { type TrafficSpan, trafficByRoute, trafficOverTime } from "../../../db/queries/traffic.ts";
import type { Queries } from "../../../db/session.ts";
import { LATENCY_BOUNDS_MS, OUTCOMES, type Outcome } from "../../../db/vocabulary.ts";
import { isSuccess } from "../../base/http/message.ts";
import { capped, groupBy, sumOf } from "../../base/util/group.ts";
import { iso, SECOND } from "../../base/util/time.ts";
import { stepsOf } from "./steps.ts";

const BUSIEST_ROUTES = 10;

type Counted = { outcome: Outcome; status: number; calls: number };
type Timed = Counted & { latencyBoundMs: number };

const withOutcome = <Row extends Counted>(rows: Row[], outcome: Outcome) =>
  rows.filter((row) => row.outcome === outcome);
const callsIn = (rows: Counted[]) => sumOf(rows, ({ calls }) => calls);
const byOutcome = (rows: Counted[]) =>
  Object.fromEntries(OUTCOMES.map((outcome) => [outcome, callsIn(withOutcome(rows, outcome))])) as Record<
    Outcome,
    number
  >;

const countsOf = (rows: Counted[]) => ({
  calls: callsIn(rows),
  outcomes: byOutcome(rows),
  failed: byOutcome(rows.filter(({ status }) => status >= 500)),
});

/** Estimated from the histogram, as if each bucket's calls were spread evenly over it. */
function percentile(rows: Timed[], share: number): number | null {
  let rank = callsIn(rows) * share;
  let lower = 0;
  for (const bound of LATENCY_BOUNDS_MS) {
    const calls = callsIn(rows.filter(({ latencyBoundMs }) => latencyBoundMs === bound));
    if (calls > 0 && rank <= calls) return Math.round((lower + ((bound - lower) * rank) / calls) * 10) / 10;
    rank -= calls;
    lower = bound;
  }
  return null;
}

function figuresOf(rows: Timed[]) {
  // Replays and refusals are quick, and would flatter the API.
  const ran = withOutcome(rows, "executed");
  const latency = { p50: percentile(ran, 0.5), p95: percentile(ran, 0.95), p99: percentile(ran, 0.99) };
  return { ...countsOf(rows), latency_ms: latency };
}

/** Traffic in a span of time, from the rollups. */
export async function summariseTraffic(q: Queries, args: Omit<TrafficSpan, "stepMs">) {
  const { stepMs, starts } = await stepsOf(q, args);
  const overTime = await trafficOverTime(q, { ...args, stepMs });
  const byRoute = await trafficByRoute(q, { ...args, stepMs });
  const steps = groupBy(overTime, ({ at }) => at);

  const routes = [...groupBy(byRoute, ({ api, route }) => `${api} ${route}`).values()].map((rows) => {
    const ran = withOutcome(rows, "executed");
    return {
      api: rows[0]?.api || null,
      route: rows[0]?.route || null,
      ...countsOf(rows),
      mean_ms: ran.length > 0 ? sumOf(ran, ({ durationMs }) => durationMs) / callsIn(ran) : null,
    };
  });
  // A replayed error would not have been charged a second time either.
  const spared = withOutcome(byRoute, "replayed").filter(({ status, price }) => isSuccess(status) && price > 0);

  return {
    ...figuresOf(overTime),
    unlogged: sumOf(byRoute, ({ unlogged }) => unlogged),
    charges_avoided: [...groupBy(spared, ({ api }) => api)].map(([api, rows]) => ({
      api,
      amount: capped(sumOf(rows, ({ price }) => price)),
    })),
    routes: routes.sort((a, b) => b.calls - a.calls).slice(0, BUSIEST_ROUTES),
    step_seconds: stepMs / SECOND,
    points: starts.map((at) => ({ at: iso(at), ...figuresOf(steps.get(at) ?? []) })),
  };
}

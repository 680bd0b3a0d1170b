import { statements } from "./steps.ts";

const MAX = Number.MAX_SAFE_INTEGER;

const sumTraffic = (from: string, into: string, ms: number) => `
  insert into ${into} (minute, node, api, route, outcome, status, latency_bound_ms, calls, duration_ms, price, unlogged)
  select minute - minute % ${ms}, '', api, route, outcome, status, latency_bound_ms,
    sum(calls), sum(duration_ms),
    case when sum(cast(price as double precision)) < ${MAX} then sum(cast(price as double precision)) else ${MAX} end,
    sum(unlogged)
  from ${from} group by 1, 3, 4, 5, 6, 7`;

export const trafficPeriods = statements("Summing traffic by hour and by day", [
  sumTraffic("traffic", "traffic_hours", 3_600_000),
  sumTraffic("traffic_hours", "traffic_days", 86_400_000),
]);

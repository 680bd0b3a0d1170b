import { Counter, collectDefaultMetrics, Gauge, type Metric, Registry } from "prom-client";
import { LATENCY_BOUNDS_MS } from "../../db/vocabulary.ts";
import { groupBy, sumOf } from "../base/util/group.ts";
import { SECOND } from "../base/util/time.ts";
import { ATTENTION, ATTENTION_TYPES } from "../domain/attention/types.ts";
import type { TrafficTotal } from "../runtime/log/totals.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { RESOURCE_NAMES, RESOURCES, type Resource, THREADS } from "../runtime/shares/resources.ts";
import { nothingUsed, type Used } from "../runtime/shares/usage.ts";
import { currentAttention } from "./attention.ts";
import { findFault } from "./health.ts";

// This file is loaded at the first scrape, so a node that nobody scrapes pays for none of it.
const processMetrics = new Registry();
collectDefaultMetrics({ register: processMetrics });

type Labels = Record<string, string | number>;
type Sample = [labels: Labels, value: number];

/** Labels come only from the config and from fixed lists: never a customer, a key or a concrete path. */
export async function renderMetrics(runtime: Runtime): Promise<string> {
  const { config, store, log, totals, counters, shares, attempts, clock } = runtime;
  const registry = Registry.merge([processMetrics]);
  const metric = (Kind: typeof Counter | typeof Gauge) => (name: string, help: string, samples: Sample[]) => {
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const made = new Kind({ name: `oncegate_${name}`, help, labelNames, registers: [registry] });
    for (const [labels, value] of samples) made.inc(labels, value);
  };
  const counter = metric(Counter);
  const gauge = metric(Gauge);

  // While the store is down, what this node knows by itself is still worth having.
  const up = (await findFault(runtime)) === null;
  if (up) await log.flush().catch(() => {});
  gauge("up", "Whether this node passes its health check.", [[{}, Number(up)]]);
  gauge("calls_in_flight", "Calls that this node is serving.", [[{}, shares.inFlight]]);
  gauge("body_bytes_in_flight", "Bytes of bodies that this node holds.", [
    [{}, shares.node.held.request_memory + shares.node.held.answer_memory],
  ]);
  const used = config.apis.map(({ name }) => shares.usage.byApi.get(name) ?? nothingUsed(name, null));
  const perResource = (value: (api: Used, resource: Resource) => number) =>
    used.flatMap((api) => RESOURCE_NAMES.map((resource): Sample => [{ api: api.api, resource }, value(api, resource)]));
  gauge(
    "share_capacity",
    "What this node can hold at once, in calls or bytes.",
    RESOURCE_NAMES.map((resource) => [{ resource }, RESOURCES[resource].capacity]),
  );
  gauge(
    "share_held",
    "What an API's callers hold of that.",
    perResource(({ api }, resource) => shares.node.child(api).held[resource]),
  );
  gauge(
    "share_waiting",
    "Calls that are waiting for room.",
    perResource(
      ({ api }, resource) =>
        [...shares.waiters].filter(({ share, memory }) => memory === resource && share.parent?.name === api).length,
    ),
  );
  counter(
    "share_refusals_total",
    "Calls that were refused because a share was full.",
    used.flatMap(({ api, refused }) =>
      Object.entries(refused).map(([resource, count]): Sample => [{ api, resource }, count]),
    ),
  );
  counter(
    "share_thread_seconds_total",
    "Time spent in turns on bodies and large answers.",
    used.flatMap(({ api, threadMs }) =>
      THREADS.map((resource): Sample => [{ api, resource }, threadMs[resource] / SECOND]),
    ),
  );
  gauge("attempts_running", "Attempts that are running on this node: calls, jobs and webhook deliveries.", [
    [{}, attempts.size],
  ]);
  gauge(
    "counters_status",
    "Where rate limits are counted. With fallback, Redis is out of reach.",
    ["local", "redis", "fallback"].map((status) => [{ status }, Number(counters.status() === status)]),
  );

  const traffic = totals.all();
  counter(
    "requests_total",
    "Calls that this node answered.",
    traffic.map(({ api, route, outcome, status, calls }) => [{ api, route, outcome, status }, calls]),
  );
  counter(
    "requests_unlogged_total",
    "Calls that got no row in the request log.",
    traffic.map(({ api, unlogged }) => [{ api }, unlogged]),
  );
  registry.registerMetric(latencyHistogram(traffic));
  if (!up) return registry.metrics();

  const items = await currentAttention(runtime);
  gauge(
    "attention_items",
    "Items that need attention, on all nodes.",
    ATTENTION_TYPES.map((type) => [
      { type, severity: ATTENTION[type].severity },
      items.filter((item) => item.type === type).length,
    ]),
  );

  const now = clock.now();
  const { held, unfinished, due } = await store.report.backlog({ now });
  /** An API with nothing waiting reports 0, so that an alert can tell that from no data. */
  const byApi = <Row extends { api: string }>(rows: Row[], amountOf: (row: Row) => number, more: Labels = {}) =>
    config.apis.map(
      ({ name }): Sample => [{ api: name, ...more }, sumOf(rows, (row) => (row.api === name ? amountOf(row) : 0))],
    );
  const size = ({ count }: { count: number }) => count;
  const age = ({ since }: { since: number | null }) => Math.max(0, now - (since ?? now)) / SECOND;
  gauge("held_keys", "Idempotency keys that wait for an operator, on all nodes.", byApi(held, size));
  gauge("held_key_age_seconds", "How long the oldest held key has waited.", byApi(held, age));
  gauge(
    "jobs",
    "Unfinished jobs, on all nodes.",
    ["queued", "running"].flatMap((status) =>
      byApi(unfinished, (row) => (row.status === status ? row.count : 0), { status }),
    ),
  );
  gauge("queue_depth", "Jobs that are due and wait for a worker.", byApi(due, size));
  gauge("queue_age_seconds", "How long the oldest job that is due has waited.", byApi(due, age));
  return registry.metrics();
}

/** prom-client's histogram takes one observation at a time, and the rollups have them in buckets already. */
function latencyHistogram(traffic: TrafficTotal[]): Metric {
  const name = "oncegate_request_duration_seconds";
  const values = [...groupBy(traffic, ({ api, route }) => `${api} ${route}`).values()].flatMap((rows) => {
    const labels = { api: rows[0]?.api, route: rows[0]?.route };
    const buckets = LATENCY_BOUNDS_MS.map((bound, i) => ({
      metricName: `${name}_bucket`,
      // The last bound stands for everything slower.
      labels: { ...labels, le: i === LATENCY_BOUNDS_MS.length - 1 ? "+Inf" : bound / SECOND },
      value: sumOf(rows, (row) => (row.latencyBoundMs <= bound ? row.calls : 0)),
    }));
    return [
      ...buckets,
      { metricName: `${name}_sum`, labels, value: sumOf(rows, ({ durationMs }) => durationMs) / SECOND },
      { metricName: `${name}_count`, labels, value: sumOf(rows, ({ calls }) => calls) },
    ];
  });
  // A registry asks a metric for nothing but its name and `get`.
  const get = async () => ({ name, help: "How long calls took to answer.", type: "histogram", values });
  return { name, get } as unknown as Metric;
}

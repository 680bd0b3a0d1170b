import { setTimeout as sleep } from "node:timers/promises";
import { FIRST_CALLS, load } from "../load.ts";
import { percentile, warmUp } from "../measure.ts";
import { atMost, figure } from "../report.ts";
import { fetchOps, ops, startOncegate } from "../servers/oncegate.ts";
import { withServer } from "../servers/server.ts";
import type { Case } from "./case.ts";
import { largeStore } from "./large-store.ts";

const READS_PER_ROUND = 7;
const PAUSE_MS = 10;
/** No page reads these unasked. */
const NOT_FOR_PAGES = /^\/(check|metrics|openapi\.json)$/;

/** Each list with each of its filters, on values that are common and on values that are rare or absent. */
async function filteredReads(url: string): Promise<string[]> {
  type Row = { id: string; customer_id: string; api_key_id: string; operation_id: string };
  const [row] = (await ops<{ data: Row[] }>(url, "/requests?outcome=executed&status=201&limit=1")).data;
  if (!row) throw new Error("The large store has no executed request");
  const { key } = await ops<{ key: string }>(url, `/idempotency-keys/${row.operation_id}`);

  const now = new Date().toISOString();
  const hourAgo = new Date(Date.now() - 3_600_000).toISOString();
  const owner = ["api=shop", `customer=${row.customer_id}`];
  const calls = [...owner, "route=POST /v1/orders", "route=POST /v1/reports", "status=201", "status=202", "status=500"];
  const times = [`since=${hourAgo}`, `until=${hourAgo}`, `until=${now}`];
  const filters = {
    "/requests": [
      ...calls,
      ...times,
      ...[`api_key=${row.api_key_id}`, `operation=${row.operation_id}`, "pool=standard", "pool=write"],
      ...["outcome=executed", "outcome=replayed", "outcome=conflict", "outcome=error"],
    ],
    "/idempotency-keys": [...calls, ...times, `key=${key}`, "state=completed", "state=running", "state=held"],
    "/jobs": [...owner, "api=other", "type=report", "type=other", "status=completed", "status=failed"],
    "/usage": [...owner, "pool=standard", `since=${hourAgo}`],
    "/statements": [`api=shop&month=${now.slice(0, 7)}`],
    "/search": [`q=${row.id}`, `q=${key}`, "q=Shop 42", "q=nothing-has-this-name"],
  };
  return [
    ...Object.entries(filters).flatMap(([path, queries]) => queries.map((query) => `${path}?${query}`)),
    ...[`/requests/${row.id}`, `/idempotency-keys/${row.operation_id}`],
    ...[`/customers/${row.customer_id}`, `/customers/${row.customer_id}/ledger`],
  ];
}

/** Every read that the ops API describes and that needs no input, so that a new page's is measured unasked. */
async function plainReads(url: string): Promise<string[]> {
  const { paths } = await ops<{ paths: Record<string, { get?: object }> }>(url, "/openapi.json");
  const reads = [];
  for (const [fullPath, { get }] of Object.entries(paths)) {
    const path = fullPath.replace("/api/ops/v1", "");
    if (get && !path.includes("{") && !NOT_FOR_PAGES.test(path) && (await fetchOps(url, path)).ok) reads.push(path);
  }
  return reads;
}

export const dashboard: Case = {
  name: "dashboard",
  title: "The dashboard's reads on a large store, under full load",
  run: async (options) =>
    withServer(startOncegate({ store: await largeStore(options) }), async (server) => {
      await warmUp(server, FIRST_CALLS, options);
      const paths = [...(await plainReads(server.url)), ...(await filteredReads(server.url))];
      const reads = paths.map((path) => ({ path, times: [] as number[] }));
      const trafficP99 = async () => (await load(server, FIRST_CALLS, options.seconds)).p99Ms;
      const [alone, meanwhile]: [number[], number[]] = [[], []];

      for (let round = 0; round < options.rounds; round++) {
        alone.push(await trafficP99());
        const queue = Array.from({ length: READS_PER_ROUND }, () => reads).flat();
        // Each burst of traffic has reads from start to end, and bursts go on until every read has had its turns.
        for (let turn = 0; turn < queue.length; ) {
          const ends = performance.now() + options.seconds * 1000;
          const readMeanwhile = async () => {
            for (; performance.now() < ends; turn++) await timeRead(server.url, queue[turn % queue.length]);
          };
          meanwhile.push((await Promise.all([trafficP99(), readMeanwhile()]))[0]);
        }
      }

      const rows = reads.map(({ path, times }) => ({ path, p50: percentile(times, 50), p95: percentile(times, 95) }));
      rows.sort((a, b) => b.p95 - a.p95);
      return {
        table: [
          ["Read", "p50 ms", "p95 ms"],
          ...rows.map(({ path, p50, p95 }) => [path, figure(p50, 1), figure(p95, 1)]),
        ],
        verdicts: [
          atMost("The slowest read's p95", rows[0]?.p95 ?? Number.NaN, 100, " ms"),
          atMost(
            "Traffic's p99 during reads, against alone",
            percentile(meanwhile, 50) / percentile(alone, 50),
            2,
            "×",
          ),
        ],
      };
    }),
};

async function timeRead(url: string, read: { path: string; times: number[] } | undefined): Promise<void> {
  if (!read) return;
  const began = performance.now();
  await ops(url, read.path);
  read.times.push(performance.now() - began);
  await sleep(PAUSE_MS);
}

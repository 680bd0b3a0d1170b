import { existsSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Options, percentile } from "../measure.ts";
import { customersReads, sharedReads } from "../month/reads.ts";
import { CUSTOMERS, fillMonth } from "../month/store.ts";
import { atMost, figure, type Report } from "../report.ts";
import {
  fetchOps,
  type Oncegate,
  ops,
  readSqlite,
  sqliteFile,
  startOncegate,
  visitPortal,
} from "../servers/oncegate.ts";
import { newFolder, withServer } from "../servers/server.ts";
import type { Case } from "./case.ts";

const READS_PER_ROUND = 7;
const SHOWN = 30;
/** By their rank in size. */
const WHOSE = { busiest: 1, middling: CUSTOMERS / 10 };

interface Read {
  name: string;
  send(): Promise<Response>;
  times: number[];
}

async function allReads(url: string): Promise<Read[]> {
  const reads: Read[] = [];
  function add(label: string, paths: string[], send: (path: string) => Promise<Response>) {
    const tidy = (path: string) => path.replace(/_[0-9A-Z]{26}/g, "_…").replace(/T[\d:.]+Z/g, "");
    reads.push(...paths.map((path) => ({ name: `${label}: ${tidy(path)}`, send: () => send(path), times: [] })));
  }
  add("Dashboard", await sharedReads(url), (path) => fetchOps(url, path));
  for (const [whose, rank] of Object.entries(WHOSE)) {
    const { data } = await ops<{ data: { id: string }[] }>(url, `/search?q=Shop ${rank}`);
    const id = data[0]?.id ?? "";
    const { dashboard, portal } = await customersReads(url, id);
    add(`Dashboard, ${whose}`, dashboard, (path) => fetchOps(url, path));
    add(`Portal, ${whose}`, portal, await visitPortal(url, id));
  }
  return reads;
}

async function timeRead(read: Read): Promise<void> {
  const began = performance.now();
  const response = await read.send();
  const text = await response.text();
  if (response.ok) return void read.times.push(performance.now() - began);
  if (response.status !== 429) throw new Error(`${read.name} gave ${response.status}: ${text}`);
  // The portal allows a customer only so many reads a minute.
  await sleep(1000 * Number(response.headers.get("retry-after")));
  return timeRead(read);
}

/** With MONTH_STORE set to a folder, the store is kept there for the next run. */
async function onMonthStore({ rows }: Options, work: (server: Oncegate) => Promise<Report>): Promise<Report> {
  const data = process.env.MONTH_STORE ?? (await newFolder());
  const isNew = !existsSync(sqliteFile(data));
  try {
    if (isNew) await fillMonth(data, rows);
    const starting = startOncegate({ store: { data, apiKeys: [] }, config: "bench/month/oncegate.config.ts" });
    return await withServer(starting, async (server) => {
      const check = isNew ? await ops<{ ok: boolean }>(server.url, "/check") : { ok: true };
      if (!check.ok) throw new Error(`The filled store's books are wrong: ${JSON.stringify(check).slice(0, 2000)}`);
      return work(server);
    });
  } finally {
    if (!process.env.MONTH_STORE) rmSync(data, { recursive: true });
  }
}

export const dashboard: Case = {
  name: "dashboard",
  title: "The dashboard's and the portal's reads, on 30 days of calls",
  run: (options) =>
    onMonthStore(options, async ({ url, data }) => {
      const reads = (await allReads(url)).filter(({ name }) => options.only.every((part) => name.includes(part)));
      for (let turn = 0; turn < options.rounds * READS_PER_ROUND; turn++) {
        for (const read of reads) await timeRead(read);
      }
      const rows = reads.map(({ name, times }) => ({ name, times, p95: percentile(times, 95) }));
      rows.sort((a, b) => b.p95 - a.p95);
      const slowestFirst = rows.toSorted((a, b) => (b.times[0] ?? 0) - (a.times[0] ?? 0))[0];
      const requests = figure(readSqlite(data, "select count(*) from requests"));
      return {
        table: [
          [`The slowest of ${rows.length} reads`, "First ms", "p50 ms", "p95 ms"],
          ...rows
            .slice(0, SHOWN)
            .map(({ name, times, p95 }) => [
              name,
              ...[times[0] ?? 0, percentile(times, 50), p95].map((ms) => figure(ms)),
            ]),
        ],
        verdicts: [
          atMost(`The slowest p95, with ${requests} requests`, rows[0]?.p95 ?? Number.NaN, 100, " ms"),
          `The slowest first read: ${figure(slowestFirst?.times[0] ?? 0)} ms, for ${slowestFirst?.name}`,
        ],
      };
    }),
};

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "better-sqlite3";
import { pino } from "pino";
import { type Call, client } from "../../examples/demo/client.ts";
import { resolveConfig } from "../../lib/base/config/resolve.ts";
import { serveOnLoopback } from "../../lib/server/demo/loopback.ts";
import { mountRuntime } from "../../lib/server/mount.ts";
import { startRuntime } from "../../lib/server/start.ts";
import { ORDER } from "../work.mjs";
import { configFor } from "./oncegate.config.ts";

/** The tables in which a call leaves rows of its own. */
const TABLES = ["requests", "operations", "ledger", "jobs", "webhook_events", "webhook_deliveries"];

export type Row = Record<string, unknown>;

/** What one operation, with its retries, left in the store. */
export interface Sample {
  /** How many of 100,000 operations are like it. */
  weight: number;
  key: string;
  rows: [table: string, row: Row][];
}

/** A customer's own ID, and those of its API key and its webhook endpoint. */
export type Owner = [customer: string, apiKey: string, endpoint: string];

const order = (call: Call, key: string, changes = {}) => call("POST /v1/orders", { ...ORDER, ...changes }, key);

const SCENES: [weight: number, play: (call: Call, key: string) => Promise<unknown>][] = [
  [40_000, order],
  [30_000, (call) => call("GET /v1/products")],
  [12_000, (call, key) => call("POST /v1/chat", { model: "small" }, key)],
  [6000, (call, key) => call("POST /v1/chat", { model: "large" }, key)],
  [2000, (call, key) => call("POST /v1/chat", { model: "embed" }, key)],
  [4000, (call, key) => order(call, key).then(() => order(call, key))],
  [300, (call, key) => order(call, key).then(() => order(call, key, { currency: "USD" }))],
  [2000, (call, key) => call("POST /v1/reports", { status: 200 }, key)],
  [50, (call, key) => call("POST /v1/reports", { status: 500 }, key)],
  [2000, (call, key) => call("POST /v1/exports", {}, key)],
  [1300, (call, key) => order(call, key, { items: [] })],
  [300, (call, key) => call("POST /v1/labels", {}, key)],
  [48, (call, key) => call("POST /v1/payouts", {}, key)],
  [2, (call, key) => call("POST /v1/refunds", {}, key)],
];

/**
 * Runs a real gateway whose clock stands at `at`. It signs customers up, and the first of them plays each scene once.
 * `open` gives its database, which by then exists.
 */
export async function takeSamples(data: string, at: number, customers: number, open: () => Database) {
  // It accepts webhooks, and drops every forwarded call.
  const backend = await serveOnLoopback(({ url, socket }, response) =>
    url === "/" ? response.end() : socket.destroy(),
  );
  const adminToken = randomUUID();
  const runtime = await startRuntime(resolveConfig(configFor(backend.url)), {
    data,
    adminToken,
    databaseUrl: null,
    redisUrl: null,
    background: false,
    clock: { now: () => at },
    logger: pino({ level: "silent" }),
  });
  const { fetch, close } = mountRuntime(runtime);
  const gateway = { url: "http://localhost", fetch, signal: new AbortController().signal };
  const ops = client(gateway, "/api/ops/v1", adminToken);

  async function signUp(name: string) {
    const { id } = (await ops("POST /customers", { api: "shop", name })).json;
    const apiKey = (await ops(`POST /customers/${id}/api-keys`, {})).json;
    const endpoint = (await ops(`POST /customers/${id}/webhooks`, { url: backend.url })).json;
    return { owner: [id, apiKey.id, endpoint.id] as Owner, secret: apiKey.secret };
  }

  /** One pass runs a job, and the next sends its webhook. */
  async function settle() {
    for (let pass = 0; pass < 2; pass++) {
      await runtime.loop.runOnce();
      while (runtime.attempts.size > 0) await sleep(1);
    }
    await runtime.log.flush();
  }

  const database = open();
  try {
    const members = [];
    for (let n = 1; n <= customers; n++) members.push(await signUp(`Shop ${n}`));
    const call = client(gateway, "", members[0]?.secret ?? "");
    const samples: Sample[] = [];
    for (const [weight, play] of SCENES) {
      const ends = TABLES.map((table) =>
        database.prepare(`select coalesce(max(rowid), 0) from ${table}`).pluck().get(),
      );
      const key = randomUUID();
      await play(call, key);
      await settle();
      const rows = TABLES.flatMap((table, i) =>
        database
          .prepare<[unknown], Row>(`select * from ${table} where rowid > ?`)
          .all(ends[i])
          .map((row): Sample["rows"][number] => [table, row]),
      );
      samples.push({ weight, key, rows });
    }
    return { samples, owners: members.map(({ owner }) => owner) };
  } finally {
    database.close();
    await close();
    await backend.stop();
  }
}

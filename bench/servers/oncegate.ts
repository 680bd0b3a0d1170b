import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import pg from "pg";
import { SQLITE_FILE } from "../../lib/store/location.ts";
import { startPostgres } from "../../scripts/services/postgres.ts";
import { startRedis } from "../../scripts/services/redis.ts";
import { root } from "../../scripts/setup/shell.mjs";
import { inParallel } from "../load.ts";
import { newFolder, type Server, startNode } from "./server.ts";

const ADMIN_TOKEN = randomUUID();
const HEALTH_TIMEOUT_MS = 60_000;

/** A data folder and the API keys of the customers in it. */
export interface Store {
  data: string;
  apiKeys: string[];
}

export interface Oncegate extends Server, Store {
  /** From the start of the process to its first healthy answer. */
  startMs: number;
  databaseUrl: string | undefined;
  /** One number, from its database. */
  read(query: string): Promise<number>;
}

export interface OncegateOptions {
  /** How many to create; one by default. */
  customers?: number;
  plan?: string;
  /** An earlier server's store, in place of a new one. */
  store?: Store;
  redis?: boolean;
  postgres?: boolean;
  upstream?: Server;
  /** Count finished jobs as what is stored. */
  jobs?: boolean;
  logRetentionSeconds?: number;
  /** In place of `bench/oncegate.config.ts`. */
  config?: string;
  nodeArgs?: string[];
}

/** The built CLI on its defaults, with `bench/oncegate.config.ts`. */
export async function startOncegate(options: OncegateOptions = {}): Promise<Oncegate> {
  const redis = options.redis ? await startRedis() : undefined;
  const postgres = options.postgres ? await startPostgres() : undefined;
  const folder = await newFolder();
  const data = options.store?.data ?? join(folder, "data");
  const { config = "bench/oncegate.config.ts", nodeArgs = [] } = options;
  const cli = [...nodeArgs, join(root, "dist/oncegate.js"), "--config", join(root, config), "--data", data];

  const startedAt = performance.now();
  const process = await startNode(folder, (port) => [...cli, "--port", String(port)], {
    ONCEGATE_ADMIN_TOKEN: ADMIN_TOKEN,
    REDIS_URL: redis?.url,
    DATABASE_URL: postgres?.url,
    UPSTREAM_URL: options.upstream?.url,
    LOG_RETENTION_SECONDS: options.logRetentionSeconds?.toString(),
  });
  const { url } = process;
  await untilHealthy(url);
  const startMs = performance.now() - startedAt;

  const apiKeys =
    options.store?.apiKeys ?? (await inParallel(options.customers ?? 1, (n) => createCustomer(url, n, options.plan)));
  const count = `select count(*) from ${options.jobs ? "jobs where status = 'completed'" : "records"}`;
  const read = async (query: string) => (postgres ? readPostgres(postgres.url, query) : readSqlite(data, query));
  const stored = () => read(count);
  const stores = [redis, postgres].filter((store) => store !== undefined);
  const databaseUrl = postgres?.url;
  return {
    url,
    process,
    stores,
    apiKeys,
    data,
    databaseUrl,
    startMs,
    read,
    stored: options.upstream?.stored ?? stored,
  };
}

/** Calls the ops API: a POST if there is a body. */
export function fetchOps(url: string, path: string, body?: object): Promise<Response> {
  return fetch(`${url}/api/ops/v1${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
}

export async function ops<Result>(url: string, path: string, body?: object): Promise<Result> {
  const response = await fetchOps(url, path, body);
  if (!response.ok) throw new Error(`The ops API gave ${response.status} for ${path}: ${await response.text()}`);
  return response.json();
}

/** Signs a customer in as a vendor's site does, and gives what reads as it. */
export async function visitPortal(url: string, customerId: string) {
  const link = await ops<{ url: string }>(url, `/customers/${customerId}/portal-links`, {});
  const base = `${url}/portal/shop/api`;
  const { headers } = await fetch(`${base}/session`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ token: new URL(link.url).hash.slice(1) }),
  });
  const cookie = headers.get("set-cookie")?.split(";")[0] ?? "";
  return (path: string) => fetch(base + path, { headers: { cookie } });
}

export const sqliteFile = (data: string) => join(data, SQLITE_FILE);

/** One number, read past the server, so that the check of its work doesn't rest on its word. */
export function readSqlite(data: string, query: string): number {
  const database = new Database(sqliteFile(data), { readonly: true });
  try {
    return Number(database.prepare(query).pluck().get());
  } finally {
    database.close();
  }
}

export async function readPostgres(url: string, text: string): Promise<number> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return Number((await client.query({ text, rowMode: "array" })).rows[0]?.[0]);
  } finally {
    await client.end();
  }
}

/** Returns the new customer's API key. */
async function createCustomer(url: string, number: number, plan = "default"): Promise<string> {
  const { id } = await ops<{ id: string }>(url, "/customers", { api: "shop", name: `Shop ${number}`, plan });
  return (await ops<{ secret: string }>(url, `/customers/${id}/api-keys`, {})).secret;
}

async function untilHealthy(url: string): Promise<void> {
  const deadline = performance.now() + HEALTH_TIMEOUT_MS;
  while (!(await fetch(`${url}/api/ops/health`).catch(() => undefined))?.ok) {
    if (performance.now() > deadline) throw new Error("Oncegate started, but never became healthy");
    await sleep(10);
  }
}

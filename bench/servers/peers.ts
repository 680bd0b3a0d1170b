import { join } from "node:path";
import { startPostgres } from "../../scripts/services/postgres.ts";
import { startRedis } from "../../scripts/services/redis.ts";
import type { Service } from "../../scripts/services/service.ts";
import { root, runTool } from "../../scripts/setup/shell.mjs";
import { PEER_API_KEY } from "../work.mjs";
import { newFolder, type Server, startNode } from "./server.ts";

const PEERS = join(root, "bench", "peers");

async function startPeer(name: string, folder: string, stores: Service[] = [], env = {}): Promise<Server> {
  const process = await startNode(folder, (port) => [join(PEERS, `${name}.mjs`), String(port)], env);
  const stored = async () => {
    const response = await fetch(`${process.url}/stored`, { headers: { authorization: `Bearer ${PEER_API_KEY}` } });
    if (!response.ok) throw new Error(`${name} could not count its records: ${await response.text()}`);
    return Number(await response.text());
  };
  return { url: process.url, process, stores, apiKeys: [PEER_API_KEY], stored };
}

/** A Redis that flushes each write to disk before it answers. */
function startDurableRedis(folder: string): Promise<Service> {
  return startRedis({ args: ["--dir", folder, "--appendonly", "yes", "--appendfsync", "always"] });
}

/** Fastify with durable keys, a durable row and a log. With an upstream, the record is the upstream's. */
export async function startSameWork(options: { postgres?: boolean; upstream?: Server } = {}): Promise<Server> {
  const folder = await newFolder();
  const redis = await startDurableRedis(folder);
  const postgres = options.postgres ? await startPostgres() : undefined;
  const server = await startPeer("fastify", folder, postgres ? [redis, postgres] : [redis], {
    REDIS_URL: redis.url,
    DATABASE_URL: postgres?.url,
    SQLITE_FILE: join(folder, "orders.db"),
    LOG_FILE: join(folder, "requests.log"),
    UPSTREAM_URL: options.upstream?.url,
  });
  return { ...server, stored: (options.upstream ?? server).stored };
}

/** Keys in a Redis with no persistence, rows in SQLite's memory, and no log. */
export async function startVolatile(framework: "fastify" | "express"): Promise<Server> {
  const redis = await startRedis();
  return startPeer(framework, await newFolder(), [redis], { REDIS_URL: redis.url });
}

export async function startBullMq(): Promise<Server> {
  const folder = await newFolder();
  const redis = await startDurableRedis(folder);
  return startPeer("bullmq", folder, [redis], { REDIS_URL: redis.url });
}

export async function startDbos(): Promise<Server> {
  const folder = await newFolder();
  const postgres = await startPostgres();
  return startPeer("dbos", folder, [postgres], { DATABASE_URL: postgres.url, LOG_FILE: join(folder, "requests.log") });
}

/** `@fastify/reply-from` alone, which checks and keeps nothing. */
export async function startProxy(upstream: Server): Promise<Server> {
  return {
    ...(await startPeer("proxy", await newFolder(), [], { UPSTREAM_URL: upstream.url })),
    stored: upstream.stored,
  };
}

export async function startEcho(): Promise<Server> {
  return startPeer("echo", await newFolder());
}

export async function startModel(): Promise<Server> {
  return startPeer("model", await newFolder());
}

let nextBuild: Promise<void> | undefined;

export async function startNext(): Promise<Server> {
  const app = join(PEERS, "next");
  nextBuild ??= runTool("next", ["build", app], {
    env: { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
    stdio: ["ignore", "ignore", "inherit"],
  });
  await nextBuild;
  const next = join(root, "node_modules/next/dist/bin/next");
  const args = (port: number) => [next, "start", app, "--hostname", "127.0.0.1", "--port", String(port)];
  const process = await startNode(await newFolder(), args, {});
  return { url: process.url, process, stores: [], apiKeys: [PEER_API_KEY] };
}

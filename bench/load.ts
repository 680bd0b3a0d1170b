import { execFile } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { ensureProgram } from "../scripts/services/programs.ts";
import { root } from "../scripts/setup/shell.mjs";
import type { Server } from "./servers/server.ts";
import { ORDER } from "./work.mjs";

const WRK = { title: "wrk", names: ["wrk"], debian: "wrk", conda: "wrk" };
const REPLAY_KEYS = 1_000;

/** The calls of one kind of client. Each POST has a new idempotency key, unless `replayKeys` gives used ones. */
export interface Traffic {
  method: "GET" | "POST";
  path: string;
  body: string;
  status: number;
  connections: number;
  replayKeys?: string[];
}

export const FIRST_CALLS: Traffic = {
  method: "POST",
  path: "/v1/orders",
  body: JSON.stringify(ORDER),
  status: 201,
  connections: 64,
};

export interface Load {
  answers: number;
  seconds: number;
  p50Ms: number;
  p99Ms: number;
  maxMs: number;
}

/** Makes one call, and throws unless it has the traffic's status. */
export async function call(server: Server, traffic: Traffic, key: string = randomUUID()): Promise<void> {
  const { method, path, body, status } = traffic;
  const authorization = `Bearer ${server.apiKeys[0]}`;
  const response = await fetch(
    server.url + path,
    method === "GET"
      ? { headers: { authorization } }
      : { method, body, headers: { authorization, "content-type": "application/json", "idempotency-key": key } },
  );
  const text = await response.text();
  if (response.status !== status) throw new Error(`${method} ${path} gave ${response.status}, not ${status}: ${text}`);
}

/** Runs `work` for each index below `count`, 32 at a time. */
export async function inParallel<Result>(count: number, work: (index: number) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  let next = 0;
  const worker = async () => {
    for (let index = next++; index < count; index = next++) results[index] = await work(index);
  };
  await Promise.all(Array.from({ length: 32 }, worker));
  return results;
}

/** Makes a thousand first calls as the server's first customer, and returns the traffic that repeats them. */
export async function replaysOf(server: Server, traffic: Traffic): Promise<Traffic> {
  const replayKeys = Array.from({ length: REPLAY_KEYS }, () => randomUUID());
  await inParallel(REPLAY_KEYS, (index) => call(server, traffic, replayKeys[index]));
  return { ...traffic, replayKeys };
}

/** Runs wrk, and throws if any call failed. */
export async function load(server: Server, traffic: Traffic, seconds: number): Promise<Load> {
  const { method, path, body, connections, replayKeys } = traffic;
  const wrk = await ensureProgram(WRK);
  const folder = await mkdtemp(join(tmpdir(), "oncegate-wrk-"));
  try {
    await writeFile(join(folder, "body"), body);
    await writeFile(join(folder, "api-keys"), (replayKeys ? server.apiKeys.slice(0, 1) : server.apiKeys).join("\n"));
    await writeFile(join(folder, "replay-keys"), (replayKeys ?? []).join("\n"));
    const { stdout } = await promisify(execFile)(wrk, [
      ...["--threads=1", `--connections=${connections}`, `--duration=${seconds}s`, "--timeout=30s"],
      ...["--script", join(root, "bench/load.lua"), server.url + path],
      ...["--", folder, method, randomBytes(4).toString("hex")],
    ]);

    const summary: Load & { badStatuses: number; socketErrors: number } = JSON.parse(stdout.slice(stdout.indexOf("{")));
    const { badStatuses, socketErrors, ...result } = summary;
    if (badStatuses > 0 || socketErrors > 0 || result.answers === 0) {
      const counts = `${result.answers} answers, ${badStatuses} error statuses, ${socketErrors} socket errors`;
      throw new Error(`${method} ${path} failed under load: ${counts}`);
    }
    return result;
  } finally {
    await rm(folder, { recursive: true });
  }
}

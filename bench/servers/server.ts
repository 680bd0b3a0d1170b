import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { type Service, startService } from "../../scripts/services/service.ts";
import { root } from "../../scripts/setup/shell.mjs";

/** A server under test. */
export interface Server {
  url: string;
  process: Service;
  /** Its own Redis and PostgreSQL. */
  stores: Service[];
  /** One for each of its customers. */
  apiKeys: string[];
  /** How many records it has stored, or jobs finished. Absent if it keeps nothing. */
  stored?: () => Promise<number>;
}

/** Inside the checkout, because the system's temporary folder is often in memory, where a flush is free. */
export async function newFolder(): Promise<string> {
  const parent = join(root, ".cache", "bench");
  await mkdir(parent, { recursive: true });
  return mkdtemp(join(parent, "run-"));
}

/** Starts a Node program with none of the caller's settings, so that no stray variable points it at a real store. */
export function startNode(folder: string, args: (port: number) => string[], env: Record<string, string | undefined>) {
  const { PATH, NODE_OPTIONS } = process.env;
  return startService({
    command: process.execPath,
    args,
    url: (port) => `http://127.0.0.1:${port}`,
    folder,
    options: { env: { PATH, NODE_OPTIONS, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1", ...env } },
    // Peers say the first, and Oncegate prints its address.
    ready: /Ready|http:\/\/127\.0\.0\.1/,
    stopSignal: "SIGTERM",
  });
}

/** Runs `work` on a server, and then discards it with its stores. */
export async function withServer<S extends Server, Result>(
  starting: Promise<S>,
  work: (server: S) => Promise<Result>,
): Promise<Result> {
  const server = await starting;
  try {
    return await work(server);
  } finally {
    await discard(server);
  }
}

export async function discard({ process, stores }: Server): Promise<void> {
  for (const service of [process, ...stores]) await service.discard();
}

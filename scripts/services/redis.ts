import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureProgram, type Program } from "./programs.ts";
import { type Service, startService } from "./service.ts";

export const REDIS: Program = {
  title: "Redis",
  names: ["redis-server", "valkey-server"],
  debian: "redis-server",
  conda: "redis-server",
};

/** Starts a Redis that keeps nothing on disk, unless `args` (such as `["--appendonly", "yes"]`) say otherwise. */
export async function startRedis({ args = [] }: { args?: string[] } = {}): Promise<Service> {
  return startService({
    command: await ensureProgram(REDIS),
    args: (port) => ["--bind", "127.0.0.1", "--port", String(port), "--save", "", ...args],
    url: (port) => `redis://127.0.0.1:${port}`,
    folder: await mkdtemp(join(tmpdir(), "oncegate-redis-")),
    ready: /ready to accept connections/i,
    stopSignal: "SIGTERM",
  });
}

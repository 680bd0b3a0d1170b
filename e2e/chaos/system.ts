import { setTimeout as sleep } from "node:timers/promises";
import { startDatabaseProxy } from "../support/database-proxy.ts";
import { launchServer } from "../support/server.ts";
import { createDatabase, startPostgres, startRedis } from "../support/services.ts";

const PATIENCE_MS = 60_000;

/** False if `check` has not held in time. */
export async function until(check, patienceMs = PATIENCE_MS) {
  for (const deadline = performance.now() + patienceMs; performance.now() < deadline; await sleep(25)) {
    if (await check()) return true;
  }
  return false;
}

/** One node on SQLite, or two on a PostgreSQL and a Redis of their own. All write to disk as in production. */
export async function startSystem(database, config, defer) {
  const system = { nodes: [], listening: new Set() };
  const env = {};
  if (database === "postgres") {
    [system.postgres, system.redis] = await Promise.all([startPostgres(), startRedis()]);
    defer(system.postgres.discard, system.redis.discard);
    system.proxy = await startDatabaseProxy(await createDatabase(system.postgres.url));
    defer(system.proxy.close);
    Object.assign(env, { DATABASE_URL: system.proxy.url, REDIS_URL: system.redis.url });
  }
  while (system.nodes.length < (database === "postgres" ? 2 : 1)) {
    const node = await launchServer({ config, env });
    defer(node.close);
    system.nodes.push(node);
    system.listening.add(node);
  }

  return {
    ...system,

    /** SIGKILL, and a new process on the same port and store. */
    async kill(node) {
      system.listening.delete(node);
      const { signal, output } = await node.stop("SIGKILL");
      if (signal !== "SIGKILL") throw new Error(`A node ended by itself:\n${output.slice(-4000)}`);
      // It refuses to start while PostgreSQL is still recovering, and a supervisor would try again.
      if (
        !(await until(() =>
          node.start().then(
            () => true,
            () => false,
          ),
        ))
      )
        throw new Error(`A node did not start:\n${node.output()}`);
      system.listening.add(node);
    },

    async untilHealthy() {
      for (const node of system.nodes) {
        if (await until(async () => (await node.call("GET /api/ops/health").catch(() => null))?.status === 200))
          continue;
        throw new Error(`A node did not recover:\n${node.output().slice(-4000)}`);
      }
    },
  };
}

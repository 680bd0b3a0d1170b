import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getTableName } from "drizzle-orm";
import { afterAll, beforeAll } from "vitest";
import { connect } from "../../../db/connection.ts";
import { createDatabase } from "../../../e2e/support/services.ts";
import { times } from "../../testing/http.ts";
import { locate } from "../location.ts";
import { openStore } from "../store.ts";
import { enrolled } from "./scenes/fixtures.ts";
import { WORKER_SCRIPT } from "./worker-script.ts";

export const THREADS = "sqlite on threads";

/** Three nodes and a bare connection on one database, for all the tests of a suite. */
export function threeNodes(database) {
  const data = mkdtempSync(join(tmpdir(), "oncegate-test-"));
  const nodes = { reset, dump };

  beforeAll(async () => {
    const location = locate({ data, databaseUrl: database === "postgres" ? await createDatabase() : null });
    const workerScript = database === THREADS ? WORKER_SCRIPT : undefined;
    nodes.stores = await times(3, () => openStore(location, { workerScript }));
    nodes.connection = await connect(location, "write");
  });
  afterAll(async () => {
    await Promise.all([nodes.connection.close(), ...nodes.stores.map((store) => store.close())]);
    rmSync(data, { recursive: true });
  });

  async function onEveryTable(statement) {
    const { connection } = nodes;
    const names = Object.values(connection.dialect.tables).map(getTableName);
    await connection.begin();
    const results = await Promise.all(names.map((name) => connection.execute(`${statement} from "${name}"`, [])));
    await connection.commit();
    return names.map((name, i) => [name, results[i].map((row) => JSON.stringify(row)).sort()]);
  }

  /** Leaves the store with one customer, and what `steps` then do. */
  async function reset(steps = []) {
    const [store] = nodes.stores;
    await onEveryTable("delete");
    for (const [name, args] of [enrolled, ...steps]) await store.write[name](await argsOf(args, store));
  }

  async function dump() {
    return Object.fromEntries(await onEveryTable("select *"));
  }

  return nodes;
}

export const argsOf = async (args, store) => structuredClone(typeof args === "function" ? await args(store) : args);

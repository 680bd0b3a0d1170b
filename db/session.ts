import { getTableName } from "drizzle-orm";
import { Cache, type MutationOption } from "drizzle-orm/cache/core";
import { storable } from "./columns.ts";
import type { Connection, Database, Dialect, Files, Values } from "./connection.ts";
import { ConnectionLost } from "./errors.ts";
import { RowSet, type RowSetOptions } from "./row-set.ts";
import type { Operation, Row, Tables } from "./tables/index.ts";

/** The tables that traffic writes. The others are reached through `db` alone. */
function createRowSets(connection: Connection) {
  const rows = <Name extends keyof Tables, Loaded extends Partial<Row<Name>> = Row<Name>>(
    name: Name,
    options: RowSetOptions<Row<Name>>,
  ) => new RowSet<Row<Name>, Loaded>(connection, connection.dialect.tables[name], options);
  const traffic = (name: "traffic" | "trafficHours" | "trafficDays") =>
    rows(name, {
      key: ["minute", "node", "api", "route", "outcome", "status", "latencyBoundMs"],
      merge: { add: ["calls", "durationMs", "price", "unlogged"] },
    });

  return {
    customers: rows("customers", { key: ["id"], lock: true, remember: () => true }),
    operations: rows<"operations", Operation>("operations", {
      key: ["id"],
      alias: ["key", "scopeHash"],
      omit: ["request", "requestBody"],
      remember: ({ leaseUntil }) => leaseUntil !== null,
    }),
    jobs: rows("jobs", { key: ["id"], remember: ({ status }) => status === "running" }),
    bodies: rows("bodies", { key: ["id"], lock: true, merge: {} }),
    bodyParts: rows("bodyParts", { key: ["bodyId", "number"], merge: {} }),
    webhookEvents: rows("webhookEvents", { key: ["id"] }),
    webhookDeliveries: rows("webhookDeliveries", { key: ["id"] }),
    ledger: rows("ledger", { key: ["id"] }),
    records: rows("records", { key: ["customerId", "collection", "id"], merge: { replace: ["version", "value"] } }),
    monthlyTotals: rows("monthlyTotals", {
      key: ["month", "customerId", "route"],
      merge: { add: ["calls", "charged", "refunded", "covered"] },
    }),
    meterTotals: rows("meterTotals", {
      key: ["customerId", "day", "route", "label", "name"],
      merge: { add: ["calls"], addDecimals: ["quantity", "cost"] },
    }),
    quotaPeaks: rows("quotaPeaks", { key: ["customerId", "quota", "month"], merge: { replace: ["peak", "carried"] } }),
    requests: rows("requests", { key: ["id"], merge: {} }),
    attentionReports: rows("attentionReports", { key: ["id"], merge: {} }),
    alerts: rows("alerts", { key: ["id"], merge: {} }),
    traffic: traffic("traffic"),
    trafficHours: traffic("trafficHours"),
    trafficDays: traffic("trafficDays"),
    usage: rows("usage", {
      key: ["minute", "node", "customerId", "apiKeyId", "pool"],
      merge: { add: ["admitted", "windowRefusals", "burstRefusals"] },
    }),
  };
}

/**
 * What a command works with: row sets, and Drizzle for the named queries in `db/queries`. A Drizzle query sees every
 * earlier write of its transaction. Change customers, operations and jobs through their row sets, under the lock
 * that `customers.get` takes.
 */
export interface Queries extends ReturnType<typeof createRowSets> {
  db: Database;
  tables: Tables;
  dialect: Dialect;
  files: Files | undefined;
  flush(): Promise<void>;
}

export interface Session {
  /** Commits all that `work` did, or nothing. One at a time. */
  transaction<Result>(work: (q: Queries) => Promise<Result>): Promise<Result>;
}

/** Drizzle tells its cache which tables each of its statements writes. This one caches nothing, and only listens. */
class WriteListener extends Cache {
  readonly #onWrite: (table: string) => void;

  constructor(onWrite: (table: string) => void) {
    super();
    this.#onWrite = onWrite;
  }

  strategy = () => "explicit" as const;
  get = async () => undefined;
  put = async () => {};

  async onMutate({ tables = [] }: MutationOption) {
    for (const table of [tables].flat()) this.#onWrite(typeof table === "string" ? table : getTableName(table));
  }
}

export function createSession(connection: Connection): Session {
  const { dialect } = connection;
  const rowSets = createRowSets(connection);
  const all = Object.values(rowSets);

  const takeWrites = () => all.filter((rows) => rows.dirty).flatMap((rows) => rows.takeWrites());

  async function flush() {
    await connection.write(takeWrites());
  }

  async function execute(sql: string, params: Values) {
    await flush();
    return connection.execute(sql, params.map(storable));
  }

  const db = dialect.drizzle(execute, new WriteListener((table) => all.find(({ name }) => name === table)?.forget()));
  const queries: Queries = { ...rowSets, db, tables: dialect.tables, dialect, files: connection.files, flush };

  return {
    async transaction(work) {
      let committing = false;
      try {
        if ((await connection.begin()) !== "unchanged") for (const rows of all) rows.clear();
        const result = await work(queries);
        const writes = takeWrites();
        committing = true;
        await connection.commit(writes);
        for (const rows of all) rows.trim();
        return result;
      } catch (error) {
        for (const rows of all) rows.clear();
        throw (await connection.rollback()) ? error : new ConnectionLost(error, committing);
      }
    },
  };
}

/** Builds a query once per connection: Drizzle takes longer to build a simple query than SQLite takes to run it. */
export function prepared<Query>(build: (q: Queries) => { prepare(name: string): Query }): (q: Queries) => Query {
  const built = new WeakMap<Queries, Query>();
  return (q) => {
    const query = built.get(q) ?? build(q).prepare("");
    built.set(q, query);
    return query;
  };
}

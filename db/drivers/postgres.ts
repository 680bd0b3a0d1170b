import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/pg-proxy";
import pg from "pg";
import type { Connection, Dialect, Lane, SqlColumn, Values } from "../connection.ts";
import { tables } from "./postgres-schema.ts";

const names = (columns: SqlColumn[], prefix = "") => columns.map(({ name }) => prefix + name).join(", ");

/** Rows travel as one array per column, so that one prepared statement serves any number of them. */
const unnest = (columns: SqlColumn[]) =>
  `unnest(${columns.map(({ type }, i) => `$${i + 1}::${type.split(" ")[0]}[]`).join(", ")})`;

const dialect: Dialect = {
  name: "postgres",
  tables,
  drizzle: (execute) =>
    drizzle(async (text, params) => ({ rows: await execute(text, params) }), { casing: "snake_case" }),
  // Every transaction locks in the same order, or two nodes' batches would deadlock.
  select: (table, columns, key, lock) =>
    `select ${columns} from ${table} where (${names(key)}) in (select * from ${unnest(key)})` +
    (lock ? ` order by ${names(key)} for no key update` : ""),
  insert: (table, columns) => `insert into ${table} (${names(columns)}) select * from ${unnest(columns)}`,
  update: (table, columns, key) =>
    `update ${table} set ${columns.map(({ name }) => `${name} = v.${name}`).join(", ")} ` +
    `from ${unnest([...columns, ...key])} as v(${names([...columns, ...key])}) ` +
    `where (${names(key, `${table}.`)}) = (${names(key, "v.")})`,
  contains: (text, part) => sql`strpos(${text}, ${part}) > 0`,
  clock: sql`(extract(epoch from clock_timestamp()) * 1000)::bigint`,
};

const local = (settings: Record<string, string>) =>
  Object.entries(settings)
    .map(([name, value]) => `set local ${name} = '${value}';`)
    .join("");

const BEGIN: Record<Lane, string> = {
  write: `begin isolation level read committed;${local({
    // Both are off by default, and a paused node would then keep its customers locked for good.
    idle_in_transaction_session_timeout: "3s",
    lock_timeout: "4500ms",
    synchronous_commit: "on",
    // A plan made while a table was nearly empty would go on scanning it as it grows.
    enable_seqscan: "off",
    enable_hashjoin: "off",
    enable_mergejoin: "off",
    jit: "off",
  })}`,
  read: "begin isolation level repeatable read read only",
  report: `begin isolation level repeatable read read only;${local({ statement_timeout: "55s", jit: "off" })}`,
};

/** How long a silent database is waited for. A lost connection shows at once. */
const PATIENCE_MS: Record<Lane, number> = { write: 5000, read: 5000, report: 60_000 };
const CONNECT_MS = 2000;
/** After a silence, what has queued up behind it fails at once, rather than each batch waiting its own turn. */
const AFTER_SILENCE_MS = 100;
const MIGRATION_MS = 3_600_000;
const MIGRATION_LOCK = 0x6f6e6365;

// Counts, sums and times all fit a double, and arrive as numbers on SQLite too.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

export function openPostgres(url: string, lane: Lane): Connection {
  let client: pg.Client | undefined;
  let patienceMs = PATIENCE_MS[lane];
  let silentAt = Number.NEGATIVE_INFINITY;
  const statementNames = new Map<string, string>();

  function drop(lost = client) {
    if (lost === client) client = undefined;
    lost?.connection.stream.destroy();
  }

  function giveUp(silent: pg.Client) {
    silentAt = performance.now();
    drop(silent);
  }

  async function open() {
    if (performance.now() - silentAt < AFTER_SILENCE_MS) throw new Error("PostgreSQL does not answer");
    const opened = new pg.Client({
      connectionString: url,
      connectionTimeoutMillis: CONNECT_MS,
      fallback_application_name: "oncegate",
      keepAlive: true,
      pipeline: true,
      types,
    });
    opened.on("error", () => drop(opened));
    const began = performance.now();
    await opened.connect().catch((error) => {
      if (performance.now() - began > CONNECT_MS / 2) giveUp(opened);
      throw error;
    });
    client = opened;
  }

  async function query(text: string, values?: Values, name?: string) {
    if (!client) throw new Error("The connection to PostgreSQL was lost");
    const silence = setTimeout(giveUp, patienceMs, client);
    try {
      return await client.query<Values>({ text, values, name, rowMode: "array" });
    } finally {
      clearTimeout(silence);
    }
  }

  return {
    dialect,
    execute: async (text, params) => (await query(text, params)).rows,
    async executeEach(text, rows) {
      if (!statementNames.has(text)) statementNames.set(text, `s${statementNames.size}`);
      const columns = (rows[0] ?? []).map((_, i) => rows.map((row) => row[i]));
      return (await query(text, columns, statementNames.get(text))).rows;
    },
    async begin() {
      patienceMs = PATIENCE_MS[lane];
      if (!client) await open();
      await query(BEGIN[lane]);
      return undefined;
    },
    async commit() {
      // Committing a transaction in which a statement failed raises no error: it answers ROLLBACK.
      if ((await query("commit")).command !== "COMMIT") throw new Error("PostgreSQL rolled the transaction back");
    },
    async rollback() {
      await query("rollback").catch(() => drop());
      return client !== undefined;
    },
    async lockSchema() {
      patienceMs = MIGRATION_MS;
      await query(
        `${local({ lock_timeout: "0", idle_in_transaction_session_timeout: "60s" })} select pg_advisory_xact_lock(${MIGRATION_LOCK})`,
      );
    },
    async close() {
      const closing = client;
      const silence = setTimeout(drop, CONNECT_MS, closing);
      await closing?.end();
      clearTimeout(silence);
    },
  };
}

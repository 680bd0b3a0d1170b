import { createHash } from "node:crypto";
import { getTableName, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/pg-proxy";
import type pg from "pg";
import type { Access, Connection, Dialect, SqlColumn, Values, Write } from "../connection.ts";
import { encodeArray, type ItemType } from "./postgres-arrays.ts";
import { openPrimary } from "./postgres-open.ts";
import { withRemedy } from "./postgres-remedies.ts";
import { tables } from "./postgres-schema.ts";

const names = (columns: SqlColumn[], prefix = "") => columns.map(({ name }) => prefix + name).join(", ");

/** Rows travel as one array per column, so that one prepared statement serves any number of them. */
const unnest = (columns: SqlColumn[]) =>
  `unnest(${columns.map(({ type }, i) => `$${i + 1}::${type.split(" ")[0]}[]`).join(", ")})`;

const arraysIn = (text: string) => Array.from(text.matchAll(/::(\w+)\[]/g), ([, type]) => type as ItemType);

const dialect: Dialect = {
  name: "postgres",
  tables,
  drizzle: (execute, cache) =>
    drizzle(async (text, params) => ({ rows: await execute(text, params) }), { casing: "snake_case", cache }),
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
  oneOf: (id, ids) => sql`${id} = any(${sql.param(ids)})`,
  addDecimals: (a, b) => `(${a}::numeric + ${b}::numeric)::text`,
  sumDecimals: (column) => sql`coalesce(sum(${column}::numeric), 0)::text`,
  findTable: (name) => `select 1 where to_regclass('${name}') is not null`,
  clock: sql`(extract(epoch from clock_timestamp()) * 1000)::bigint`,
};

const local = (settings: Record<string, string>) =>
  Object.entries(settings)
    .map(([name, value]) => `set local ${name} = '${value}';`)
    .join("");

// Each timeout is under its connection's patience, so that the server ends a statement before this node gives up on it.
const BEGIN: Record<Access, string> = {
  write: `begin isolation level read committed;${local({
    // Without it, a paused node would keep its customers locked for good.
    idle_in_transaction_session_timeout: "3s",
    statement_timeout: "4500ms",
    synchronous_commit: "on",
    // A plan made while a table was nearly empty would go on scanning it as it grows.
    enable_seqscan: "off",
    enable_hashjoin: "off",
    enable_mergejoin: "off",
    jit: "off",
  })}`,
  read: `begin isolation level repeatable read read only;${local({ statement_timeout: "4500ms" })}`,
  report: `begin isolation level repeatable read read only;${local({ statement_timeout: "55s", jit: "off" })}`,
};

/** How long a silent database is waited for. A lost connection shows at once. */
const PATIENCE_MS: Record<Access, number> = { write: 5000, read: 5000, report: 60_000 };
const CLOSE_MS = 2000;
/** A connection that took this long to fail counts as a silence. */
const SLOW_REFUSAL_MS = 1000;
/** After a silence, what has queued up behind it fails at once, rather than each batch waiting its own turn. */
const AFTER_SILENCE_MS = 100;
const MIGRATION_MS = 3_600_000;
const MIGRATION_LOCK = 0x6f6e6365;

const READ_ONLY = "25006";
/** The session has a prepared statement that this connection did not make, or lacks one that it did. */
const OTHER_SESSION = ["42P05", "26000"];

const MISSING_RIGHT = `select name from unnest($1::text[]) name, unnest('{select,insert,update,delete}'::text[]) needed
  where not has_table_privilege(name, needed) limit 1`;

export function openPostgres(url: string, access: Access): Connection {
  let client: pg.Client | undefined;
  let pooled = false;
  let patienceMs = PATIENCE_MS[access];
  let silentAt = Number.NEGATIVE_INFINITY;
  /** The answer to the latest `begin`, which reads do not wait for. */
  let begun: Promise<unknown> | undefined;
  const statements = new Map<string, { name: string; arrays: ItemType[] }>();

  function prepare(text: string) {
    // Named by its text, so that in whatever session the name is found, it means the same.
    const statement = { name: createHash("sha1").update(text).digest("base64url"), arrays: arraysIn(text) };
    statements.set(text, statement);
    return statement;
  }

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
    const began = performance.now();
    const opened = await openPrimary(url).catch((error) => {
      if (performance.now() - began > SLOW_REFUSAL_MS) silentAt = performance.now();
      throw error;
    });
    client = opened.client.on("error", () => drop(opened.client));
    pooled ||= opened.pooled;
  }

  async function query(text: string, values?: Values, name?: string) {
    if (!client) throw new Error("The connection to PostgreSQL was lost");
    const asked = client;
    const silence = setTimeout(giveUp, patienceMs, asked);
    // Statements that are sent together share a packet.
    const { stream } = client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    try {
      return await client.query<Values>({ text, values, name: pooled ? undefined : name, rowMode: "array" });
    } catch (error) {
      const { code = "" } = error as pg.DatabaseError;
      // The server is no longer the primary, and a new connection may find the one that is.
      if (code === READ_ONLY && access === "write") drop(asked);
      pooled ||= OTHER_SESSION.includes(code);
      throw withRemedy(error);
    } finally {
      clearTimeout(silence);
    }
  }

  /** A read travels with `begin`. A write waits for it, since outside a transaction it would commit on its own. */
  async function inTransaction(text: string, values?: Values, name?: string) {
    if (!text.startsWith("select")) await begun;
    return (await Promise.all([query(text, values, name), begun]))[0];
  }

  function encode([text, rows]: Write): Parameters<typeof query> {
    const { name, arrays } = statements.get(text) ?? prepare(text);
    const column = (i: number) => rows.map((row) => row[i] ?? null);
    return [text, arrays.map((type, i) => encodeArray(type, column(i))), name];
  }

  /** A value that cannot be encoded throws at once, so that nothing is sent: no other write, and no commit. */
  const write = (writes: Write[]) => Promise.all(writes.map(encode).map((statement) => inTransaction(...statement)));

  return {
    dialect,
    execute: async (text, params) => (await inTransaction(text, params)).rows,
    executeEach: async (text, rows) => (await inTransaction(...encode([text, rows]))).rows,
    write,
    async begin() {
      patienceMs = PATIENCE_MS[access];
      if (!client) await open();
      begun = query(BEGIN[access]);
      // The next statement reports it.
      begun.catch(() => {});
      return undefined;
    },
    async commit(writes = []) {
      const [, { command }] = await Promise.all([write(writes), inTransaction("commit")]);
      // Committing a transaction in which a statement failed raises no error: it answers ROLLBACK.
      if (command !== "COMMIT") throw new Error("PostgreSQL rolled the transaction back");
    },
    async rollback() {
      // It must not overtake a write that is waiting for `begin`.
      await begun?.catch(() => {});
      await query("rollback").catch(() => drop());
      return client !== undefined;
    },
    async lockSchema() {
      patienceMs = MIGRATION_MS;
      await inTransaction(
        `${local({ statement_timeout: "0", lock_timeout: "0", idle_in_transaction_session_timeout: "60s" })} select pg_advisory_xact_lock(${MIGRATION_LOCK})`,
      );
    },
    async assertRights() {
      const { rows } = await query(MISSING_RIGHT, [Object.values(tables).map(getTableName)]);
      if (rows[0]) throw withRemedy(new Error(`permission denied for table ${rows[0][0]}`));
    },
    async close() {
      const closing = client;
      const silence = setTimeout(drop, CLOSE_MS, closing);
      await closing?.end();
      clearTimeout(silence);
    },
  };
}

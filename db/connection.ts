import type { Placeholder, SQL, SQLWrapper } from "drizzle-orm";
import type { Cache } from "drizzle-orm/cache/core";
import type { PgRemoteDatabase } from "drizzle-orm/pg-proxy";
import type { Tables } from "./tables/index.ts";

export type Database = PgRemoteDatabase;
export type Values = unknown[];
/** A statement for `executeEach`, and its rows. */
export type Write = [sql: string, rows: Values[]];
export type Execute = (sql: string, params: Values) => Promise<Values[]> | Values[];

/** Where the tables are. */
export type Location = { dialect: "sqlite"; file: string } | { dialect: "postgres"; url: string };

export interface SqlColumn {
  /** Quoted. */
  name: string;
  type: string;
}

/** All that differs between the two databases' SQL. */
export interface Dialect {
  name: Location["dialect"];
  tables: Tables;
  drizzle(execute: Execute, cache: Cache): Database;
  /** Statements for `Connection.executeEach`. Each row of values has the columns in the order given here. */
  select(table: string, columns: string, key: SqlColumn[], lock: boolean): string;
  insert(table: string, columns: SqlColumn[]): string;
  update(table: string, columns: SqlColumn[], key: SqlColumn[]): string;
  /** Whether `text` holds `part`, exactly. */
  contains(text: SQLWrapper, part: string): SQL<boolean>;
  /** Whether `id` is among `ids`, which are one parameter however many they are. */
  oneOf(id: SQLWrapper, ids: string[] | Placeholder): SQL<boolean>;
  /** Exact arithmetic on decimals that are kept as text. A result may have trailing zeros. */
  addDecimals(a: string, b: string): string;
  sumDecimals(column: SQLWrapper): SQL<string>;
  /** A statement that gives a row if the table exists. */
  findTable(name: string): string;
  /** The database's clock in Unix milliseconds, or null where that is this node's own. */
  clock: SQL<number | null>;
}

/** Clears deleted text out of a database's files. Each step runs just after the transaction that asks for it. */
export interface Files {
  /** False if the database is larger than this, and is left as it is. */
  compact(maxBytes: number): boolean;
  emptyLog(): void;
}

export interface Connection {
  dialect: Dialect;
  /** For SQLite. PostgreSQL's files are its server's to look after. */
  files?: Files;
  execute: Execute;
  /** Runs a statement for many rows: a loop on SQLite, one message on PostgreSQL. Statements run in the order given. */
  executeEach(sql: string, rows: Values[]): Promise<Values[]> | Values[];
  /** Several of those, in one flight on PostgreSQL. None takes effect after one has failed. */
  write(writes: Write[]): Promise<unknown> | unknown;
  /**
   * A write transaction on a writing connection, one consistent snapshot on a reading one. `unchanged`: nobody else has
   * written since this connection's last, and nobody can until this one ends.
   */
  begin(): Promise<"unchanged" | undefined>;
  /** Makes the last writes, and commits unless one of them fails. */
  commit(writes?: Write[]): Promise<void> | void;
  /** Never throws. Returns false if the connection is lost, in which case the next `begin` opens another. */
  rollback(): Promise<boolean> | boolean;
  /** Within a transaction: keeps other nodes from migrating until it ends, however long that takes. */
  lockSchema(): Promise<void> | void;
  /** Within a transaction: throws unless this role may read and change every table's rows. */
  assertRights?(): Promise<void>;
  close(): Promise<void> | void;
}

/** What a connection is for: to change the tables, to read a few rows quickly, or to read for as long as it takes. */
export type Access = "write" | "read" | "report";

/** Loads only the driver in use. */
export async function connect(location: Location, access: Access): Promise<Connection> {
  return location.dialect === "sqlite"
    ? (await import("./drivers/sqlite.ts")).openSqlite(location.file, access)
    : (await import("./drivers/postgres.ts")).openPostgres(location.url, access);
}

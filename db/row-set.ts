import { type Column, getTableColumns, getTableName, type Table } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { Connection, SqlColumn, Values } from "./connection.ts";

type Field<Row> = keyof Row & string;

export interface RowSetOptions<Row> {
  /** The primary key. */
  key: Field<Row>[];
  /** A second unique key that rows can be found by. */
  alias?: Field<Row>[];
  /** Columns that reads leave out. */
  omit?: Field<Row>[];
  /** Reading a row locks it until the transaction ends. */
  lock?: boolean;
  /** What an insert does to a row that exists. Without this, it fails. With both lists empty, it does nothing. */
  merge?: { replace?: Field<Row>[]; add?: Field<Row>[] };
}

/** PostgreSQL's text cannot hold NUL. Both databases get the same stand-in, so that they agree. */
export const storable = (value: unknown) =>
  typeof value === "string" && value.includes("\0") ? value.replaceAll("\0", "\ufffd") : value;

export const sqlColumn = (field: string, column: Column): SqlColumn => ({
  name: `"${toSnakeCase(field)}"`,
  type: column.getSQLType(),
});

/**
 * One table's rows for the length of a transaction. A row is read once, and writes wait for `flush`, so that a batch
 * of commands costs a few statements per table however many commands it has.
 */
export class RowSet<Row extends object, Loaded extends Partial<Row> = Row> {
  readonly name: string;
  readonly #connection: Connection;
  readonly #columns: Record<string, Column>;
  readonly #options: RowSetOptions<Row>;
  readonly #loadedFields: Field<Row>[];
  readonly #statements = new Map<string, string>();
  /** Undefined for a row known to be absent. */
  readonly #byKey = new Map<string, Loaded | undefined>();
  readonly #byAlias = new Map<string, Loaded | undefined>();
  readonly #inserted = new Map<string, Row>();
  readonly #updated = new Map<Loaded, Partial<Row>>();

  constructor(connection: Connection, table: Table, options: RowSetOptions<Row>) {
    this.name = getTableName(table);
    this.#connection = connection;
    this.#columns = getTableColumns(table);
    this.#options = options;
    this.#loadedFields = this.#fields().filter((field) => !options.omit?.includes(field));
  }

  /** Reads, in one statement, the rows that later calls of `get` will ask for. */
  load(keys: string[][]): Promise<void> {
    return this.#load(this.#options.key, this.#byKey, keys);
  }

  loadByAlias(aliases: string[][]): Promise<void> {
    return this.#load(this.#options.alias ?? [], this.#byAlias, aliases);
  }

  async get(...key: string[]): Promise<Loaded | undefined> {
    const id = key.join("\n");
    if (!this.#byKey.has(id)) await this.load([key]);
    return this.#byKey.get(id);
  }

  async getByAlias(...alias: string[]): Promise<Loaded | undefined> {
    const id = alias.join("\n");
    if (!this.#byAlias.has(id)) await this.loadByAlias([alias]);
    const row = this.#byAlias.get(id);
    // An update in this transaction may have taken the alias away.
    return row && identify(row, this.#options.alias ?? []) === id ? row : undefined;
  }

  insert(row: Row & Loaded): void {
    const { key, alias, merge } = this.#options;
    const id = identify(row, key);
    const earlier = this.#inserted.get(id);
    if (!earlier) this.#inserted.set(id, row);
    else if (!merge) throw new Error(`Duplicate key in ${this.name}: ${id}`);
    else {
      for (const field of merge.replace ?? []) earlier[field] = row[field];
      for (const field of merge.add ?? [])
        Object.assign(earlier, { [field]: Number(earlier[field]) + Number(row[field]) });
    }
    // What a merge leaves in the table is not known here, so such tables are read by queries, which flush first.
    if (merge) return;
    this.#byKey.set(id, row);
    if (alias) this.#byAlias.set(identify(row, alias), row);
  }

  /** Changes a row that came from this set, in place. */
  update(row: Loaded, changes: Partial<Row>): void {
    const { alias } = this.#options;
    Object.assign(row, changes);
    if (alias?.every((field) => changes[field])) this.#byAlias.set(identify(row, alias), row);
    const earlier = this.#updated.get(row);
    this.#updated.set(row, earlier ? { ...earlier, ...changes } : changes);
  }

  get dirty(): boolean {
    return this.#inserted.size > 0 || this.#updated.size > 0;
  }

  /** Updates go first, since one may free an alias that a new row takes. */
  async flush(): Promise<void> {
    const { key } = this.#options;
    const { dialect } = this.#connection;
    const groups = new Map<string, Loaded[]>();
    for (const [row, changes] of this.#updated) {
      if (this.#inserted.has(identify(row, key))) continue;
      const signature = Object.keys(changes).join();
      groups.get(signature)?.push(row) ?? groups.set(signature, [row]);
    }
    const inserted = [...this.#inserted.values()];
    this.#updated.clear();
    this.#inserted.clear();

    for (const [signature, rows] of groups) {
      const fields = signature.split(",") as Field<Row>[];
      const sql = this.#statement(signature, (table) => dialect.update(table, this.#sql(fields), this.#sql(key)));
      await this.#connection.executeEach(sql, this.#encode(rows, [...fields, ...key]));
    }
    if (inserted.length > 0) {
      const fields = this.#fields();
      const sql = this.#statement("+", (table) => dialect.insert(table, this.#sql(fields)) + this.#onConflict(table));
      await this.#connection.executeEach(sql, this.#encode(inserted, fields));
    }
  }

  /** Drops what was read, and what was not flushed. */
  clear(): void {
    for (const map of [this.#byKey, this.#byAlias, this.#inserted, this.#updated]) if (map.size > 0) map.clear();
  }

  async #load(fields: Field<Row>[], known: Map<string, Loaded | undefined>, keys: string[][]): Promise<void> {
    const wanted: Values[] = [];
    for (const key of keys) {
      const id = key.join("\n");
      if (known.has(id)) continue;
      known.set(id, undefined);
      wanted.push(key.map(storable));
    }
    if (wanted.length === 0) return;

    const sql = this.#statement(`?${fields}`, (table) => {
      const columns = this.#sql(this.#loadedFields).map(({ name }) => name);
      return this.#connection.dialect.select(table, columns.join(", "), this.#sql(fields), this.#options.lock ?? false);
    });
    for (const values of await this.#connection.executeEach(sql, wanted)) {
      const read = this.#decode(values);
      const id = identify(read, this.#options.key);
      // The copy in memory may have changes that the database has not seen.
      const row = this.#byKey.get(id) ?? read;
      this.#byKey.set(id, row);
      if (known !== this.#byKey) known.set(identify(read, fields), row);
    }
  }

  #onConflict(table: string): string {
    const { key, merge } = this.#options;
    if (!merge) return "";
    const assignments = [
      ...this.#sql(merge.replace ?? []).map(({ name }) => `${name} = excluded.${name}`),
      ...this.#sql(merge.add ?? []).map(({ name }) => `${name} = ${table}.${name} + excluded.${name}`),
    ];
    const action = assignments.length > 0 ? `update set ${assignments}` : "nothing";
    return ` on conflict (${this.#sql(key).map(({ name }) => name)}) do ${action}`;
  }

  #encode(rows: Partial<Row>[], fields: Field<Row>[]): Values[] {
    const columns = fields.map((field) => this.#column(field));
    return rows.map((row) =>
      columns.map((column, i) => {
        const value = row[fields[i] as Field<Row>];
        return value === null ? null : storable(column.mapToDriverValue(value));
      }),
    );
  }

  #decode(values: Values): Loaded {
    const row: Record<string, unknown> = {};
    this.#loadedFields.forEach((field, i) => {
      row[field] = values[i] === null ? null : this.#column(field).mapFromDriverValue(values[i]);
    });
    return row as Loaded;
  }

  #statement(name: string, write: (table: string) => string): string {
    const sql = this.#statements.get(name) ?? write(`"${this.name}"`);
    this.#statements.set(name, sql);
    return sql;
  }

  #fields(): Field<Row>[] {
    return Object.keys(this.#columns) as Field<Row>[];
  }

  #column(field: Field<Row>): Column {
    return this.#columns[field] as Column;
  }

  #sql(fields: Field<Row>[]): SqlColumn[] {
    return fields.map((field) => sqlColumn(field, this.#column(field)));
  }
}

function identify<Row>(row: Partial<Row>, fields: Field<Row>[]): string {
  return fields.length === 1 ? String(row[fields[0] as Field<Row>]) : fields.map((field) => row[field]).join("\n");
}

import { type Column, getTableColumns, getTableName, type Table } from "drizzle-orm";
import { Columns } from "./columns.ts";
import type { Dialect } from "./connection.ts";

export type Field<Row> = keyof Row & string;

export interface StatementOptions<Row> {
  /** The primary key. */
  key: Field<Row>[];
  /** Columns that reads leave out. */
  omit?: Field<Row>[];
  /** Reading a row locks it until the transaction ends. */
  lock?: boolean;
  /** What an insert does to a row that exists. Without this, it fails. With no lists, it does nothing. */
  merge?: { replace?: Field<Row>[]; add?: Field<Row>[]; addDecimals?: Field<Row>[] };
}

export interface Statement<Row> {
  sql: string;
  /** What it takes; or for a select, what it gives. */
  columns: Columns<Row>;
}

/** A running total stops at the largest whole number that JavaScript holds exactly, so it never overflows its column. */
const capped = (sum: string) =>
  `case when ${sum} > ${Number.MAX_SAFE_INTEGER} then ${Number.MAX_SAFE_INTEGER} else ${sum} end`;

interface Select<Row> extends Statement<Row> {
  by: Columns<Row>;
}

/** The SQL that reads and writes one table's rows by key. Each statement is built once for each list of fields. */
export class Statements<Row> {
  readonly fields: Field<Row>[];
  readonly #table: string;
  readonly #dialect: Dialect;
  readonly #columns: Record<string, Column>;
  readonly #options: StatementOptions<Row>;
  readonly #selects = new Map<Field<Row>[], Select<Row>>();
  readonly #inserts = new Map<Field<Row>[], Statement<Row>>();
  readonly #updates = new Map<Field<Row>[], Statement<Row>>();

  constructor(dialect: Dialect, table: Table, options: StatementOptions<Row>) {
    this.#table = `"${getTableName(table)}"`;
    this.#dialect = dialect;
    this.#columns = getTableColumns(table);
    this.#options = options;
    this.fields = Object.keys(this.#columns) as Field<Row>[];
  }

  insert(given: Field<Row>[]): Statement<Row> {
    let statement = this.#inserts.get(given);
    if (!statement) {
      const columns = this.#some(given);
      statement = { sql: this.#dialect.insert(this.#table, columns.sql) + this.#onConflict(), columns };
      this.#inserts.set(given, statement);
    }
    return statement;
  }

  select(by: Field<Row>[]): Select<Row> {
    let statement = this.#selects.get(by);
    if (!statement) {
      const { omit, lock = false } = this.#options;
      const fields = this.fields.filter((field) => !omit?.includes(field));
      const sql = this.#dialect.select(this.#table, this.#names(fields).join(", "), this.#some(by).sql, lock);
      statement = { sql, columns: this.#some(fields), by: this.#some(by) };
      this.#selects.set(by, statement);
    }
    return statement;
  }

  update(changed: Field<Row>[]): Statement<Row> {
    let statement = this.#updates.get(changed);
    if (!statement) {
      const { key } = this.#options;
      const sql = this.#dialect.update(this.#table, this.#some(changed).sql, this.#some(key).sql);
      statement = { sql, columns: this.#some([...changed, ...key]) };
      this.#updates.set(changed, statement);
    }
    return statement;
  }

  #onConflict(): string {
    const { key, merge } = this.#options;
    if (!merge) return "";
    const assignments = [
      ...this.#names(merge.replace).map((name) => `${name} = excluded.${name}`),
      ...this.#names(merge.add).map((name) => `${name} = ${capped(`${this.#table}.${name} + excluded.${name}`)}`),
      ...this.#names(merge.addDecimals).map(
        (name) => `${name} = ${this.#dialect.addDecimals(`${this.#table}.${name}`, `excluded.${name}`)}`,
      ),
    ];
    return ` on conflict (${this.#names(key)}) do ${assignments.length > 0 ? `update set ${assignments}` : "nothing"}`;
  }

  #names(fields: Field<Row>[] = []): string[] {
    return this.#some(fields).sql.map(({ name }) => name);
  }

  #some(fields: Field<Row>[]): Columns<Row> {
    return new Columns(this.#columns, fields);
  }
}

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

/** A list counts as the same only if it is the same array. */
function oncePerList<List, Built>(build: (list: List) => Built): (list: List) => Built {
  const built = new Map<List, Built>();
  return (list) => built.get(list) ?? (built.set(list, build(list)).get(list) as Built);
}

/** The SQL that reads and writes one table's rows by key. Each statement is built once for each list of fields. */
export class Statements<Row> {
  readonly fields: Field<Row>[];
  readonly #table: string;
  readonly #dialect: Dialect;
  readonly #columns: Record<string, Column>;
  readonly #options: StatementOptions<Row>;

  constructor(dialect: Dialect, table: Table, options: StatementOptions<Row>) {
    this.#table = `"${getTableName(table)}"`;
    this.#dialect = dialect;
    this.#columns = getTableColumns(table);
    this.#options = options;
    this.fields = Object.keys(this.#columns) as Field<Row>[];
  }

  readonly insert = oncePerList((given: Field<Row>[]): Statement<Row> => {
    const columns = this.#some(given);
    return { sql: this.#dialect.insert(this.#table, columns.sql) + this.#onConflict(), columns };
  });

  readonly select = oncePerList((key: Field<Row>[]): Select<Row> => {
    const { omit, lock = false } = this.#options;
    const fields = this.fields.filter((field) => !omit?.includes(field));
    const by = this.#some(key);
    const sql = this.#dialect.select(this.#table, this.#names(fields).join(", "), by.sql, lock);
    return { sql, columns: this.#some(fields), by };
  });

  readonly update = oncePerList((changed: Field<Row>[]): Statement<Row> => {
    const { key } = this.#options;
    const sql = this.#dialect.update(this.#table, this.#some(changed).sql, this.#some(key).sql);
    return { sql, columns: this.#some([...changed, ...key]) };
  });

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

import type { Column } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { SqlColumn, Values } from "./connection.ts";

/** PostgreSQL's text cannot hold NUL. Both databases get the same stand-in, so that they agree. */
export const storable = (value: unknown) =>
  typeof value === "string" && value.includes("\0") ? value.replaceAll("\0", "\ufffd") : value;

export const sqlColumn = (field: string, column: Column): SqlColumn => ({
  name: `"${toSnakeCase(field)}"`,
  type: column.getSQLType(),
});

/** Some of a table's columns, in order, and the way between a row's fields and a statement's values. */
export class Columns<Row> {
  readonly sql: SqlColumn[];
  readonly #fields: (keyof Row & string)[];
  readonly #columns: Column[];
  /** Each decoded row starts as a copy of this, rather than growing field by field. */
  readonly #blank: Record<string, unknown>;

  constructor(all: Record<string, Column>, fields: (keyof Row & string)[]) {
    this.#fields = fields;
    this.#columns = fields.map((field) => all[field] as Column);
    this.sql = fields.map((field) => sqlColumn(field, all[field] as Column));
    this.#blank = Object.fromEntries(fields.map((field) => [field, null]));
  }

  encode(row: Partial<Row>): Values {
    return this.#fields.map((field, i) => this.encodeValue(row[field], i));
  }

  /** For the column at `place`. */
  encodeValue(value: unknown, place: number): unknown {
    return value === null ? null : storable(this.#columns[place]?.mapToDriverValue(value));
  }

  decode(values: Values): Partial<Row> {
    const row = { ...this.#blank };
    this.#fields.forEach((field, i) => {
      if (values[i] !== null) row[field] = this.#columns[i]?.mapFromDriverValue(values[i]);
    });
    return row as Partial<Row>;
  }
}

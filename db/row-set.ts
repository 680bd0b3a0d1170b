import { getTableName, type Table } from "drizzle-orm";
import type { Connection, Values, Write } from "./connection.ts";
import { sumDecimals } from "./decimals.ts";
import { FieldSet } from "./field-set.ts";
import { type Field, type Statement, type StatementOptions, Statements } from "./statements.ts";

export interface RowSetOptions<Row> extends StatementOptions<Row> {
  /** A second unique key that rows can be found by. */
  alias?: Field<Row>[];
  /** Rows that a later transaction is about to need. They are not read again, unless someone else has written since. */
  remember?(row: Partial<Row>): boolean;
}

const toWrite = <Row>({ sql, columns }: Statement<Row>, rows: Partial<Row>[]): Write => [
  sql,
  rows.map((row) => columns.encode(row)),
];

const idOf = (key: string[]) => (key.length === 1 ? (key[0] as string) : key.join("\n"));

const identify = <Row>(row: Partial<Row>, fields: Field<Row>[]) => idOf(fields.map((field) => `${row[field]}`));

const MAX_REMEMBERED = 256;

/**
 * One table's rows for the length of a transaction, or with `remember` for longer. A row is read once, and writes wait
 * for a flush, so that a batch of commands costs a few statements per table however many commands it has.
 */
export class RowSet<Row extends object, Loaded extends Partial<Row> = Row> {
  readonly name: string;
  readonly #connection: Connection;
  readonly #options: RowSetOptions<Row>;
  readonly #statements: Statements<Row>;
  readonly #noFields: FieldSet<Field<Row>>;
  /** Undefined for a row known to be absent. */
  #byKey = new Map<string, Loaded | undefined>();
  #byAlias = new Map<string, Loaded | undefined>();
  #inserted = new Map<string, Row>();
  /** Each row's changed fields. */
  #updated = new Map<Loaded, FieldSet<Field<Row>>>();

  constructor(connection: Connection, table: Table, options: RowSetOptions<Row>) {
    this.name = getTableName(table);
    this.#connection = connection;
    this.#options = options;
    this.#statements = new Statements(connection.dialect, table, options);
    this.#noFields = new FieldSet(this.#statements.fields);
  }

  /** Reads, in one statement, the rows that later calls of `get` will ask for. */
  load(keys: string[][]): Promise<void> {
    return this.#load(this.#options.key, this.#byKey, keys);
  }

  loadByAlias(aliases: string[][]): Promise<void> {
    return this.#load(this.#options.alias ?? [], this.#byAlias, aliases);
  }

  async get(...key: string[]): Promise<Loaded | undefined> {
    const id = idOf(key);
    if (!this.#byKey.has(id)) await this.load([key]);
    return this.#byKey.get(id);
  }

  async getByAlias(...alias: string[]): Promise<Loaded | undefined> {
    const id = idOf(alias);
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
    else mergeInto(earlier, row, merge);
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
    let changed = this.#updated.get(row) ?? this.#noFields;
    for (const field in changes) changed = changed.with(field);
    this.#updated.set(row, changed);
  }

  get dirty(): boolean {
    return this.#inserted.size > 0 || this.#updated.size > 0;
  }

  /** Hands over the writes that are waiting. Updates go first, since one may free an alias that a new row takes. */
  takeWrites(): Write[] {
    const groups = new Map<FieldSet<Field<Row>>, Loaded[]>();
    for (const [row, changed] of this.#updated) {
      if (this.#inserted.has(identify(row, this.#options.key))) continue;
      groups.get(changed)?.push(row) ?? groups.set(changed, [row]);
    }
    const inserted = [...this.#inserted.values()];
    this.#dropWrites();

    const writes = [...groups].map(([changed, rows]) => toWrite(this.#statements.update(changed.fields), rows));
    if (inserted.length === 0) return writes;
    // Most of a new row is null, and sending a null costs nearly as much as sending a value.
    let given = this.#noFields;
    for (const field of this.#statements.fields)
      if (inserted.some((row) => row[field] !== null)) given = given.with(field);
    return [...writes, toWrite(this.#statements.insert(given.fields), inserted)];
  }

  /** Drops what was read, so that it is read again. */
  forget(): void {
    if (this.#byKey.size > 0) this.#byKey = new Map();
    if (this.#byAlias.size > 0) this.#byAlias = new Map();
  }

  /** Drops what was read, and what was not flushed. */
  clear(): void {
    this.forget();
    if (this.dirty) this.#dropWrites();
  }

  /** After a commit: drops all but the rows to remember. */
  trim(): void {
    const { remember } = this.#options;
    const rows = this.#byKey;
    this.clear();
    if (!remember) return;
    let surplus = rows.size - MAX_REMEMBERED;
    for (const [id, row] of rows) if (surplus-- <= 0 && row && remember(row)) this.#byKey.set(id, row);
  }

  /** Maps are replaced rather than emptied, because V8 frees the entries of a long-lived map only in a full collection. */
  #dropWrites(): void {
    this.#inserted = new Map();
    this.#updated = new Map();
  }

  async #load(fields: Field<Row>[], known: Map<string, Loaded | undefined>, keys: string[][]): Promise<void> {
    const { sql, columns, by } = this.#statements.select(fields);
    const wanted: Values[] = [];
    for (const key of keys) {
      const id = idOf(key);
      if (known.has(id)) continue;
      known.set(id, undefined);
      wanted.push(key.map((value, place) => by.encodeValue(value, place)));
    }
    if (wanted.length === 0) return;

    for (const values of await this.#connection.executeEach(sql, wanted)) {
      const read = columns.decode(values) as Loaded;
      const id = identify(read, this.#options.key);
      // The copy in memory may have changes that the database has not seen.
      const row = this.#byKey.get(id) ?? read;
      this.#byKey.set(id, row);
      if (known !== this.#byKey) known.set(identify(read, fields), row);
    }
  }
}

/** What the database would do with the second insert. */
function mergeInto<Row>(earlier: Row, row: Row, merge: NonNullable<RowSetOptions<Row>["merge"]>): void {
  const sums = earlier as Record<Field<Row>, unknown>;
  for (const field of merge.replace ?? []) earlier[field] = row[field];
  for (const field of merge.add ?? [])
    sums[field] = Math.min(Number(earlier[field]) + Number(row[field]), Number.MAX_SAFE_INTEGER);
  for (const field of merge.addDecimals ?? []) sums[field] = sumDecimals([`${earlier[field]}`, `${row[field]}`]);
}

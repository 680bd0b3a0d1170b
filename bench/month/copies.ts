import { randomFillSync, randomUUID } from "node:crypto";
import type { Database } from "better-sqlite3";
import { newId, serialId } from "../../lib/base/util/ids.ts";
import type { Owner, Row, Sample } from "./samples.ts";

const ID = /\b[a-z]+_[0-9A-Z]{26}\b/g;
const TIME_COLUMN = /(^|_)(at|until)$/;

/** A customer, as far as its ledger has got. */
export interface Account {
  owner: Owner;
  balance: number;
  entries: number;
}

/** What tells one copy of a sample from the others. */
interface Copy {
  at: number;
  account: Account;
  key: string;
  ids: Map<string, string>;
}

const fingerprint = Buffer.alloc(16);

/**
 * Gives a function that writes a sample again, at another time and as another customer's. It goes by the kind of each
 * value, so a new column needs nothing here. An operation that the sweeper would have deleted by `now` is left out.
 */
export function copier(database: Database, sample: Sample, taken: { at: number; owner: Owner }, now: number) {
  function idIn(copy: Copy, id: string): string {
    const own = copy.account.owner[taken.owner.indexOf(id)] ?? copy.ids.get(id);
    if (own) return own;
    const made = newId(id.slice(0, id.indexOf("_")), copy.at);
    copy.ids.set(id, made);
    return made;
  }

  function valueIn(table: string, row: Row, column: string): (copy: Copy) => unknown {
    const value = row[column];
    if (table === "ledger" && column === "id") {
      return ({ at, account }) => serialId("led", at, account.owner[0], ++account.entries);
    }
    if (table === "ledger" && column === "balance") return ({ account }) => (account.balance += Number(row.amount));
    if (column === "fingerprint") return () => fingerprint;
    // From 1 ms to 400, most of them short.
    if (column === "duration_ms") return () => Math.round(400 ** (Math.random() * Math.random()));
    if (value === sample.key) return ({ key }) => key;
    if (typeof value === "number" && TIME_COLUMN.test(column)) return ({ at }) => value - taken.at + at;
    if (typeof value !== "string" || !value.match(ID)) return () => value;
    if (value.match(ID)?.[0] === value) return (copy) => idIn(copy, value);
    return (copy) => value.replace(ID, (id) => idIn(copy, id));
  }

  const inserts = sample.rows.map(([table, row]) => {
    const columns = Object.keys(row).filter((column) => row[column] !== null);
    return {
      statement: database.prepare(
        `insert into ${table} ("${columns.join('", "')}") values (${columns.map(() => "?")})`,
      ),
      values: columns.map((column) => valueIn(table, row, column)),
      keptMs: typeof row.keep_until === "number" ? row.keep_until - taken.at : Number.POSITIVE_INFINITY,
    };
  });

  return (at: number, account: Account) => {
    const copy = { at, account, key: randomUUID(), ids: new Map() };
    randomFillSync(fingerprint);
    for (const { statement, values, keptMs } of inserts) {
      if (at + keptMs > now) statement.run(values.map((value) => value(copy)));
    }
  };
}

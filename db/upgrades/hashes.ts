// 0.1.0 stored each hash as 64 hex digits. They become bytes, and a fingerprint keeps its first half.
import { type Step, updateInStretches } from "./steps.ts";

/** `digits` has how many of each column's to keep. `indexes` are SQLite's that hold one of those columns. */
const shorten = (table: string, digits: Record<string, number>, indexes: string[] = []): Step => ({
  title: `Shortening the hashes of ${table}`,
  async run(connection, counted) {
    const run = (statement: string) => connection.execute(statement, []);
    const kept = Object.entries(digits).map(([column, length]) => [column, `substr(${column}, 1, ${length})`]);
    if (connection.dialect.name === "postgres") {
      await run(
        `alter table ${table} ${kept.map(([column, hex]) => `alter ${column} type bytea using decode(${hex}, 'hex')`)}`,
      );
      return;
    }

    // SQLite keeps bytes as bytes whatever a column's declared type. An index is quicker to build anew than to change.
    const names = indexes.map((name) => `'${name}'`);
    const definitions = await run(`select sql from sqlite_schema where name in (${names})`);
    for (const name of indexes) await run(`drop index ${name}`);
    await updateInStretches(
      connection,
      table,
      kept.map(([column, hex]) => `${column} = unhex(${hex})`).join(),
      counted,
    );
    for (const [definition] of definitions) await run(definition as string);
  },
});

export const shortenOperationHashes = shorten("operations", { scope_hash: 64, once_hash: 64, fingerprint: 32 }, [
  "operations_by_scope",
  "operations_by_once",
]);
export const shortenLedgerHashes = shorten("ledger", { fingerprint: 32 });

import { call, FIRST_CALLS, inParallel, type Traffic } from "../load.ts";
import { atMost, figure } from "../report.ts";
import { readPostgres, readSqlite, startOncegate } from "../servers/oncegate.ts";
import { withServer } from "../servers/server.ts";
import type { Case } from "./case.ts";

const CALLS = 20_000;
const CUSTOMERS = 50;
const TABLES = ["operations", "requests", "ledger"];
/** The answer is the request's 200 bytes again. */
const ECHOES: Traffic = { ...FIRST_CALLS, path: "/v1/echo" };

/** Each table's bytes for one call, with its indexes. */
const bytesPerCall = (postgres: boolean) =>
  withServer(startOncegate({ customers: CUSTOMERS, postgres, redis: postgres }), async (server) => {
    const { data, databaseUrl, apiKeys } = server;
    await inParallel(CALLS, (n) => call({ ...server, apiKeys: apiKeys.slice(n % CUSTOMERS) }, ECHOES));
    const bytesOf = (table: string) =>
      databaseUrl
        ? readPostgres(databaseUrl, `select pg_total_relation_size('${table}')`)
        : readSqlite(
            data,
            `select sum(pgsize) from dbstat join sqlite_schema using (name) where tbl_name = '${table}'`,
          );
    return Promise.all(TABLES.map(async (table) => (await bytesOf(table)) / CALLS));
  });

export const storage: Case = {
  name: "storage",
  title: "Bytes stored for a keyed, priced call",
  async run() {
    const [sqlite, postgres] = [await bytesPerCall(false), await bytesPerCall(true)];
    const rows = TABLES.map((table, i) => [
      table,
      ...[sqlite, postgres].map((sizes) => figure(sizes[i] ?? Number.NaN)),
    ]);
    const total = sqlite.reduce((sum, bytes) => sum + bytes);
    return {
      table: [["Table", "SQLite", "PostgreSQL"], ...rows],
      verdicts: [atMost("On SQLite", total, 1750, " bytes")],
    };
  },
};

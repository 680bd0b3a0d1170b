// `npx jiti e2e/storage.ts [CALLS]`: the rows and bytes that keyed, priced calls leave in each database.
import { randomBytes, randomUUID } from "node:crypto";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { request } from "undici";
import { figure, render } from "../bench/report.ts";
import { SQLITE_FILE } from "../lib/store/location.ts";
import { build } from "../scripts/setup/steps.mjs";
import { launchServer } from "./support/server.ts";
import { createDatabase, startPostgres } from "./support/services.ts";

const CALLS = Number(process.argv[2] ?? 20_000);
const CUSTOMERS = 50;
const TABLES = ["operations", "requests", "ledger"];
const config = `export default { apis: [{
  name: "default", mount: "/", plans: { default: { billing: "postpaid", pools: { standard: { limit: 1e9 } } } },
  routes: { "POST /v1/orders": { price: 1, handler: ({ body }) => ({ status: 201, body }) } },
}] };`;

/** Each request and each answer has a body of 200 bytes. Returns the stopped server. */
async function fill(options) {
  const server = await launchServer({ config, ...options });
  const callAs = async ({ secret }) => {
    for (let n = 0; n < CALLS / CUSTOMERS; n++) {
      const { statusCode, body } = await request(`${server.url}/v1/orders`, {
        method: "POST",
        headers: { "x-api-key": secret, "idempotency-key": randomUUID(), "content-type": "application/json" },
        body: JSON.stringify({ notes: randomBytes(94).toString("hex") }),
      });
      const text = await body.text();
      if (statusCode !== 201) throw new Error(text);
    }
  };
  await Promise.all(Array.from({ length: CUSTOMERS }, () => server.customer().then(callAs))).finally(() =>
    server.stop(),
  );
  return server;
}

async function measureSqlite() {
  const server = await fill({});
  const db = new Sqlite(join(server.data, SQLITE_FILE));
  const bytes = "select sum(pgsize) from dbstat join sqlite_schema using (name) where tbl_name = ?";
  const sizes = TABLES.map((table) => db.prepare(`select count(*), (${bytes}) from ${table}`).raw().get(table));
  db.close();
  await server.close();
  return sizes;
}

async function measurePostgres() {
  const postgres = await startPostgres();
  const url = await createDatabase(postgres.url);
  await (await fill({ env: { DATABASE_URL: url }, args: ["--single-node"] })).close();
  const client = new pg.Client(url);
  await client.connect();
  const sizes = [];
  for (const table of TABLES) {
    const text = `select count(*), pg_total_relation_size('${table}') from ${table}`;
    sizes.push((await client.query({ text, rowMode: "array" })).rows[0]);
  }
  await client.end();
  await postgres.discard();
  return sizes;
}

await build(["server"]);
const measured = [await measureSqlite(), await measurePostgres()];
const rows = TABLES.map((table, i) => [
  table,
  ...measured.flatMap((sizes) => sizes[i].map((total, column) => figure(total / CALLS, column === 0 ? 2 : 0))),
]);
const header = ["Per call, with indexes", "SQLite rows", "SQLite bytes", "PostgreSQL rows", "PostgreSQL bytes"];
console.log(render({ table: [header, ...rows], verdicts: [] }));

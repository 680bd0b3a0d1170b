import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../../db/connection.ts";
import { migrationsFolder } from "../../../db/migrate.ts";
import { newId } from "../../base/util/ids.ts";
import { SQLITE_FILE } from "../../store/location.ts";
import { DATABASES, fakeClock, freshStore } from "../../testing/gate.ts";
import { startBilling } from "./testing/account.ts";

const ID = newId("cus", Date.parse("2025-01-01"));

/** Prepaid until it ran out in January, postpaid since. It paid January's debt in February. */
const ENTRIES = [
  ["01-02", "grant", 1000],
  ["01-10", "charge", -1000],
  ["01-20", "charge", -200],
  ["02-05", "grant", 200],
  ["02-10", "charge", -700],
  ["02-11", "refund", 700],
  ["02-20", "charge", -450],
  ["03-02", "charge", -30],
];

/** Writes the tables and the rows that 0.1.0 would have. */
async function writeOldStore(location) {
  const connection = await connect(location, "write");
  const run = (statement) => connection.execute(statement, []);
  const tables = readFileSync(join(migrationsFolder(location.dialect), "0000_initial.sql"), "utf8");
  await connection.begin();
  for (const statement of tables.split("--> statement-breakpoint")) await run(statement);
  await run("create table oncegate_migrations (version integer primary key)");
  await run("insert into oncegate_migrations values (1)");
  await run(`insert into customers values
    ('${ID}', 'shop', 'Acme', null, 'team', null, 0, 0, -480, 0, '{}', '{"pools":{},"quotas":{}}', 0, 0)`);
  for (const [i, [day, kind, amount]] of ENTRIES.entries()) {
    const at = Date.parse(`2025-${day}`);
    const about = kind === "grant" ? "null, null" : `'op_${kind === "refund" ? i - 1 : i}', 'POST /buy'`;
    await run(`insert into ledger (id, customer_id, kind, amount, operation_id, route, created_at)
      values ('${newId("led", at)}', '${ID}', '${kind}', ${amount}, ${about}, ${at})`);
  }
  await run(`insert into monthly_totals values ('2025-01', '${ID}', 'POST /buy', 2, 1200, 0),
    ('2025-02', '${ID}', 'POST /buy', 2, 1150, 700), ('2025-03', '${ID}', 'POST /buy', 1, 30, 0)`);
  await connection.commit();
  await connection.close();
}

describe.each(DATABASES)("on %s", (dialect) => {
  test("a store of 0.1.0 has amounts due, running balances and this month's spend", async () => {
    const store = await freshStore(dialect);
    await writeOldStore({ dialect, file: join(store.data, SQLITE_FILE), url: store.databaseUrl });
    const plans = { team: { billing: "postpaid", allowance: 50, spendLimit: 100 } };
    const { ops } = await startBilling({ plans }, { ...store, clock: fakeClock("2025-03-15") });
    const get = async (path) => (await ops(`GET ${path}`)).json;
    const due = () =>
      Promise.all(
        ["01", "02", "03"].map(async (month) => (await get(`/statements?month=2025-${month}`)).data[0].amount_due),
      );

    expect(await due()).toEqual([200, 450, 30]);
    expect(await get(`/customers/${ID}`)).toMatchObject({ balance: -430, spent: 30, email: null, metadata: {} });
    const balances = async (query) =>
      (await get(`/customers/${ID}/ledger?${query}`)).data.map(({ balance }) => balance);
    expect(await balances("limit=4")).toEqual([-430, -480, -450, 0]);
    expect(await balances("kind=grant")).toEqual([-430, 0, 1000]);

    const [payment] = (await get(`/customers/${ID}/ledger?kind=grant&until=2025-03-01`)).data;
    expect((await ops(`POST /ledger/${payment.id}/reverse`)).status).toBe(201);
    expect((await ops("POST /operations/op_4/refund")).status).toBe(409);
    expect((await ops("POST /operations/op_6/refund", { body: { amount: 50 } })).status).toBe(201);
    expect(await due()).toEqual([200, 450, 180]);
    expect(await get("/check")).toMatchObject({ ok: true, problems: [] });
  });
});

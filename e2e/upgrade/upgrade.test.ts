import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { locate } from "../../lib/store/location.ts";
import { caller } from "../../lib/testing/caller.ts";
import { DATABASES, fakeClock, freshStore, startGate } from "../../lib/testing/gate.ts";
import { startBackend } from "../../lib/testing/http.ts";
import { spawnCli } from "../support/server.ts";
import { SUCCEEDED } from "./calls.ts";
import config from "./config.mjs";

// The fixtures are stores that 0.1.0 wrote before it was killed. make-fixtures.ts says how.
const fixture = (name) => gunzipSync(readFileSync(new URL(`fixtures/${name}.gz`, import.meta.url)));

async function oldStore(database) {
  const store = await freshStore(database);
  const { file, url } = locate(store);
  /** Gives the first value of a query. */
  async function sql(text) {
    if (url) {
      const client = await new pg.Client(url).connect();
      return (await client.query({ text, rowMode: "array" }).finally(() => client.end())).rows?.[0]?.[0];
    }
    const db = new Sqlite(file);
    try {
      const statement = db.prepare(text);
      return statement.reader ? statement.pluck().get() : void statement.run();
    } finally {
      db.close();
    }
  }
  if (url) await sql(fixture("postgres.sql").toString());
  else writeFileSync(file, fixture("sqlite.db"));
  const check = (nodeArgs) =>
    spawnCli(["check", "--data", store.data], { nodeArgs, env: url ? { DATABASE_URL: url } : {} }).exited;
  return { store, file, sql, check, facts: JSON.parse(fixture(`${database}.json`)) };
}

describe.each(DATABASES)("a store that 0.1.0 wrote on %s", (database) => {
  test("replays its keys, resolves its held ones, finishes its jobs, and its books add up", async () => {
    const { store, sql, facts } = await oldStore(database);
    const receiver = await startBackend();
    await sql(`update webhook_endpoints set url = '${receiver.url}'`);
    const logged = Number(await sql("select sum(calls) from traffic"));
    const gate = await startGate(config, { ...store, clock: fakeClock(facts.at) });
    const call = caller(gate.fetch, "http://gate.test", { authorization: `Bearer ${facts.secret}` });
    const account = async () => (await gate.ops(`GET /customers/${facts.customerId}`)).json;
    expect(await account()).toMatchObject({ balance: 100 - 2 - 3 - 5 - 13, reserved: 7 + 11 + 13 + 13 });
    const month = { since: gate.clock.now() - 15 * 86_400_000, until: gate.clock.now() + 15 * 86_400_000 };
    const { calls, routes } = await gate.runtime.store.report.summariseTraffic(month);
    expect([calls, routes.reduce((sum, route) => sum + route.calls, 0)]).toEqual([logged, logged]);

    gate.clock.advance("1h");
    for (const [key, [line, options]] of Object.entries(SUCCEEDED)) {
      const { text, headers } = await call(line, { key, ...options });
      expect([key, headers["idempotent-replayed"], text === facts.answers[key]]).toEqual([key, "true", true]);
    }
    expect((await call("POST /orders", { key: "json", body: { item: "a third" } })).status).toBe(422);
    const again = await call("POST /imports", { key: "another", body: { file: "a.csv" } });
    expect(again.headers["idempotent-replayed"]).toBe("true");
    expect((await call("GET /orders")).json).toEqual({ count: 2 });

    // The leases lapse, and an hour later every wait is over.
    for (let pass = 0; pass < 4; pass++) {
      await gate.tick();
      await gate.idle();
      gate.clock.advance("1h");
    }
    for (const [name, id] of Object.entries(facts.jobs))
      expect((await call(`GET /jobs/${id}`)).json).toMatchObject({ status: "completed", result: { report: name } });
    const delivered = receiver.runs.map(({ body }) => JSON.parse(body).data.job_id);
    expect(delivered.sort()).toEqual(Object.values(facts.jobs).sort());

    for (const [key, line] of Object.entries({ held: "POST /timeouts", running: "POST /crashes" })) {
      expect((await call(line, { key, body: {} })).json.code).toBe("outcome_unknown");
      const [{ id }] = (await gate.ops(`GET /idempotency-keys?key=${key}`)).json.data;
      await gate.ops(`POST /idempotency-keys/${id}/resolve`, { body: { state: "retryable" } });
      expect((await call(line, { key, body: {} })).json).toEqual({ ran: "again" });
    }
    expect(await account()).toMatchObject({ balance: 100 - 2 - 3 - 5 - 7 - 11 - 3 * 13, reserved: 0 });
    expect(await gate.runtime.store.report.checkBooks()).toMatchObject({ ok: true });

    // A charge from before the upgrade is still recognised as the same request.
    await call("POST /exports", { key: "new", body: {} });
    expect(Number(await sql("select count(distinct fingerprint) from ledger where route = 'POST /exports'"))).toBe(1);
  });

  test("is as it was if the upgrade is killed, and closed to a node of 0.1.0 once it is done", async () => {
    const { sql, check } = await oldStore(database);
    const dieMidway = 'console.error = (line) => /Summing/.test(line) && process.kill(process.pid, "SIGKILL")';
    expect((await check(["--import", `data:text/javascript,${dieMidway}`])).signal).toBe("SIGKILL");
    expect(await sql("select min(length(fingerprint)) from operations")).toBe(64);

    const whatOldNodesRead = ["select value from settings", "select webhook_endpoints from customers"];
    for (const query of whatOldNodesRead) await sql(query);
    const { code, output } = await check();
    expect([code, output]).toEqual([0, expect.stringMatching(/Upgrading.*hashes of ledger.*is upgraded/s)]);
    for (const query of whatOldNodesRead) await expect(sql(query)).rejects.toThrow(/no such|does not exist/);
  });
});

test("a SQLite store is not upgraded while another program has it open", async () => {
  const { file, check, sql } = await oldStore("sqlite");
  const other = new Sqlite(file);
  onTestFinished(() => void other.close());
  other.prepare("select * from settings").all();
  expect(await check()).toMatchObject({
    code: 1,
    output: expect.stringContaining("Stop the earlier release's server"),
  });
  expect(await sql("select count(*) from oncegate_migrations")).toBe(1);
});

import { setImmediate } from "node:timers/promises";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../db/connection.ts";
import { KIB } from "../base/util/units.ts";
import { DATABASES, startGate } from "../testing/gate.ts";
import { tally, times } from "../testing/http.ts";
import { createRunner } from "./runner.ts";

const routes = {
  "GET /notes": { handler: async ({ records }) => ({ body: await records.list("notes", { where: { tag: "a" } }) }) },
  "GET /notes/:id": { handler: async ({ records, params }) => ({ body: await records.get("notes", params.id) }) },
  "POST /notes/:id": { handler: ({ records, params, body }) => records.put("notes", params.id, body) },
  "POST /orders": { handler: () => ({ status: 201, body: {} }) },
};

test("while every scan and chart is stuck, a new caller is served and its request can be looked up", async () => {
  const gate = await startGate({ routes }, { database: "postgres" });
  const [scanner, neighbour] = await times(2, () => gate.customer());
  const locker = await new pg.Client(gate.shared.databaseUrl).connect();
  onTestFinished(() => locker.end());
  await locker.query("begin; lock records, traffic");
  const stuck = [
    times(40, () => scanner.call("GET /notes")),
    times(10, () => gate.ops("GET /traffic?since=2026-12-16T00:00:00Z")),
  ];
  const waiting = async () =>
    (
      await locker.query(
        "select from pg_locks where not granted and database = (select oid from pg_database where datname = current_database())",
      )
    ).rowCount;
  // One of the two connections for scans, and one of the two for reports.
  await vi.waitUntil(async () => (await waiting()) === 2, 20_000);

  const { status, headers } = await neighbour.call("POST /orders", { key: "k", body: {} });
  expect([status, (await gate.ops(`GET /requests/${headers["x-request-id"]}`)).status]).toEqual([201, 200]);
  expect(await waiting()).toBe(2);
  await locker.query("commit");
  expect(tally((await Promise.all(stuck)).flat())).toEqual({ 200: 50 });
});

test("a large record is read in the lane for scans, and a small one is not", async () => {
  const gate = await startGate({ routes });
  const { call } = await gate.customer();
  const scans = vi.spyOn(gate.runtime.store.scan, "getLargeRecord");
  for (const [id, size] of Object.entries({ small: KIB, large: 100 * KIB })) {
    await call(`POST /notes/${id}`, { body: { text: "x".repeat(size) } });
    expect((await call(`GET /notes/${id}`)).json.text).toHaveLength(size);
  }
  expect(scans.mock.calls.map(([{ id }]) => id)).toEqual(["large"]);
});

test.each(DATABASES)(
  "on %s a poll for due jobs does not visit every customer who is only waiting",
  async (database) => {
    const gate = await startGate({ routes }, { database });
    const connection = await connect(gate.runtime.location, "write");
    onTestFinished(() => connection.close());
    await connection.begin();
    await connection.execute(
      `insert into jobs (id, operation_id, api, customer_id, route, type, status, attempts, backoff_ms, estimate_ms, quotas,
      progress, attempt_log, created_at, expires_at, run_at)
    with recursive numbers(n) as (select 10000 union all select n + 1 from numbers where n < 15000)
    select 'job_' || n, 'op_' || n, 'shop', 'cus_' || n, '', '', 'queued', 1, '[]', 0, '[]', '{}', '[]', 0, 0,
      case when n % 2000 = 1999 then 1 else 9 end from numbers`,
      [],
    );
    await connection.execute("analyze jobs", []);
    await connection.commit();

    // SQLite cannot count the rows that it has visited, but says how it finds them. PostgreSQL counts.
    const measures = [];
    async function execute(sql, params) {
      const rows = await connection.execute(sql, params);
      const counted = `select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class where relname like 'jobs%'`;
      const measure = database === "sqlite" ? [`explain query plan ${sql}`, params] : [counted, []];
      measures.push(...(await connection.execute(...measure)).map((row) => row.at(-1)));
      return rows;
    }
    const turn = { after: "", busy: {}, limit: 16, now: 5, except: [] };
    const [{ value: due }] = await createRunner({ ...connection, execute }, "read")([["dueJobs", turn]]);
    expect(due.map(({ owner }) => owner)).toEqual(["cus_11999", "cus_13999"]);
    if (database === "postgres") expect(measures.at(-1) - measures[0]).toBeLessThan(100);
    else expect(measures.join("\n")).toContain("INDEX jobs_by_time");
  },
);

test("on PostgreSQL a customer's slow commands are put off for another's, and each still runs once and in order", async () => {
  const gate = await startGate({ routes }, { database: "postgres" });
  const [flood, neighbour] = await times(2, () => gate.customer());
  const answered = [];
  // Each checks, by a query, that the one before it has committed.
  const write = ({ id: customerId }, number) => {
    const key = { collection: "notes", id: "a" };
    const reads = [{ ...key, version: number === 0 ? null : `v${number - 1}` }];
    const records = { reads, writes: [{ ...key, version: `v${number}`, value: "1" }] };
    return gate.runtime.store.write
      .commitEffects({ customerId, effects: { quotas: [], records }, log: null, now: gate.clock.now() })
      .finally(() => answered.push(customerId));
  };
  const writes = [...Array.from({ length: 120 }, (_, number) => write(flood, number)), write(neighbour, 0)];
  await writes.at(-1);
  await setImmediate();
  const unfinished = writes.length - answered.length;
  expect(await Promise.all(writes)).toEqual(Array(121).fill(0));
  const { version } = await gate.runtime.store.read.getRecord({
    customerId: flood.id,
    collection: "notes",
    id: "a",
    maxBytes: 0,
  });
  expect(version).toBe("v119");
  expect(unfinished).toBeGreaterThan(0);
});

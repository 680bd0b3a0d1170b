import { once } from "node:events";
import { connect, createServer } from "node:net";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { createDatabase, freePort, startPgBouncer, startPostgres } from "../../e2e/support/services.ts";
import { startGate } from "../testing/gate.ts";
import { SHOP, sql, startNode } from "../testing/hosted.ts";
import { tally, times } from "../testing/http.ts";

test("behind PgBouncer in transaction mode, two nodes run and charge each operation once", async () => {
  // Every transaction gets the next session in turn.
  const bouncer = await startPgBouncer(await createDatabase(), { default_pool_size: "3", server_round_robin: "1" });
  onTestFinished(bouncer.discard);
  const first = await startNode({ databaseUrl: bouncer.url });
  const second = await startGate(SHOP, first.shared);
  const { call, headers, row } = await first.customer({ balance: 100 });

  for (let round = 0; round < 5; round++) {
    const key = (i) => `${round}-${i}`;
    expect(tally(await times(8, (i) => call("POST /orders", { key: key(i) })))).toEqual({ 201: 8 });
    const retries = await times(8, (i) => second.call("POST /orders", { key: key(i), headers }));
    expect(retries.map(({ headers }) => headers["idempotent-replayed"])).toEqual(Array(8).fill("true"));
    await Promise.all([first.tick(), second.tick()]);
  }
  expect(await row()).toMatchObject({ balance: 60, reserved: 0 });
  expect((await second.ops("GET /customers")).json.data).toHaveLength(1);
  expect([...first.logs, ...second.logs].filter(({ level }) => level > 30)).toEqual([]);
});

test("PgBouncer in statement mode is refused", async () => {
  const bouncer = await startPgBouncer(await createDatabase(), { pool_mode: "statement" });
  onTestFinished(bouncer.discard);
  await expect(startNode({ databaseUrl: bouncer.url })).rejects.toThrow("pool_mode to transaction or session");
});

test("a node that meets a standby during a failover refuses calls, and recovers once there is a primary", async () => {
  const primary = await startPostgres({ settings: { fsync: "off" } });
  onTestFinished(primary.discard);
  // One address, as a host's DNS name is, that leads now to one server and now to the other.
  let current = primary;
  const address = createServer((socket) => {
    const server = connect(current.port, "127.0.0.1").on("error", () => socket.destroy());
    socket
      .on("error", () => server.destroy())
      .pipe(server)
      .pipe(socket);
  });
  await once(address.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void address.close());
  const gate = await startNode({ databaseUrl: `postgres://postgres@127.0.0.1:${address.address().port}/postgres` });
  const { call, row } = await gate.customer({ balance: 10 });
  const status = async (key) => (await call("POST /orders", { key })).status;
  expect(await status("before")).toBe(201);

  const standby = await startPostgres({
    standbyOf: primary.url,
    settings: { fsync: "off", wal_retrieve_retry_interval: "50" },
  });
  onTestFinished(standby.discard);
  await expect(startNode({ databaseUrl: standby.url })).rejects.toThrow("Use the URL of the primary");
  const both = `postgres://postgres@127.0.0.1:${standby.port},127.0.0.1:${primary.port}/postgres`;
  await (await startNode({ databaseUrl: `${both}?target_session_attrs=read-write` })).close();

  current = standby;
  await primary.restart();
  expect(await status("during")).toBe(503);
  expect((await gate.call("GET /api/ops/health")).status).toBe(503);

  current = primary;
  await expect.poll(() => status("during"), { timeout: 10_000 }).toBe(201);

  const balances = () => sql(standby.url, "select balance::int from customers");
  await expect.poll(balances, { timeout: 10_000 }).toEqual([{ balance: 8 }]);

  // A primary that is turned read-only keeps its connections.
  await sql(standby.url, "select pg_promote()");
  await sql(primary.url, "alter system set default_transaction_read_only = on");
  await sql(primary.url, "select pg_reload_conf()");
  await expect.poll(() => gate.runtime.store.write.pruneOps({ now: 0, limit: 1 }).catch(String)).toMatch(/read-only/);
  current = standby;
  await expect.poll(() => status("after"), { timeout: 10_000 }).toBe(201);
  expect(await balances()).toEqual([{ balance: 7 }]);
  expect(await row()).toMatchObject({ reserved: 0 });
});

test("the server ends the queries that wait on a locked table, so a node opens no more connections", async () => {
  const databaseUrl = await createDatabase();
  const gate = await startNode({ databaseUrl });
  const { call } = await gate.customer({ balance: 10 });
  const locker = new pg.Client(databaseUrl);
  await locker.connect();
  onTestFinished(() => locker.end());
  await locker.query("begin; lock table customers");

  const { read, write } = gate.runtime.store;
  const waits = [read.plansInUse(), write.renew({ customerId: "cus_x", operationId: "op_x", fence: 1, leaseUntil: 1 })];
  expect((await Promise.allSettled(waits)).map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  const waiting = "select pid from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
  await expect.poll(() => sql(databaseUrl, waiting), { timeout: 10_000 }).toEqual([]);

  await locker.query("commit");
  await expect.poll(async () => (await call("POST /orders", { key: "k" })).status).toBe(201);
});

describe("a URL", () => {
  test("may name its database as a parameter", async () => {
    const url = await createDatabase();
    await startNode({ databaseUrl: new URL(`/?dbname=${new URL(url).pathname.slice(1)}`, url).href });
    expect(await sql(url, "select from customers")).toEqual([]);
  });

  test.each([
    ["?sslmode=require", "use sslmode=disable"],
    ["?sslmode=prefer", "use sslmode=disable"],
    ["?ssl=no-verify", "use sslmode=disable"],
  ])("with %s never falls back on plain text", async (query, remedy) => {
    await expect(startNode({ databaseUrl: (await createDatabase()) + query })).rejects.toThrow(remedy);
  });

  test("with a password that is not encoded says so, and does not show it", async () => {
    const error = await startNode({ databaseUrl: `postgres://me:se#cret@127.0.0.1:${await freePort()}/db` }).catch(
      String,
    );
    expect(error).toContain("Percent-encode");
    expect(error).not.toContain("cret");
  });
});

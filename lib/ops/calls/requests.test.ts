import { describe, expect, test } from "vitest";
import { newId } from "../../base/util/ids.ts";
import { FLOOD_ROWS } from "../../runtime/log/request-log.ts";
import { idOf, startDesk } from "../../testing/desk.ts";
import { DATABASES } from "../../testing/gate.ts";
import { REACH } from "../scan.ts";

describe.each(DATABASES)("on %s", (database) => {
  test("each filter narrows the list, which is newest first", async () => {
    const { order, acme, customer, call, clock, get, ids, ops } = await startDesk(database);
    const other = await customer();
    const [first, replay, conflict] = [await order("k"), await order("k"), await order("k", { a: 1 })].map(idOf);
    clock.advance("1h");
    const read = idOf(await other.call("GET /orders"));
    const scarce = idOf(await acme.call("POST /scarce"));
    const anonymous = idOf(await call("GET /orders"));

    const { data } = await get("/requests");
    expect(data.map(({ id }) => id)).toEqual([anonymous, scarce, read, conflict, replay, first]);
    expect(data.at(-1)).toMatchObject({ status: 201, outcome: "executed", customer_name: "Acme", charged: 2 });
    expect(data.at(-2)).toMatchObject({ outcome: "replayed", charged: 0, operation_id: data.at(-1).operation_id });

    const expected = {
      "api=other": [],
      [`customer=${other.id}`]: [read],
      [`api_key=${other.apiKeyId}`]: [read],
      [`api_key=${other.apiKeyId}&customer=${acme.id}`]: [],
      "api_key=key_unknown": [],
      "route=GET+/orders": [anonymous, read],
      "pool=scarce": [scarce],
      "outcome=Conflict": [conflict],
      "outcome=executed&status=201&api=shop": [scarce, read, first],
      "status=401": [anonymous],
      "key=k": [conflict, replay, first],
      [`operation=${data.at(-1).operation_id}&outcome=replayed`]: [replay],
      "since=2027-01-15T13:00:00Z": [anonymous, scarce, read],
      "until=2027-01-15T13:00:00Z": [conflict, replay, first],
    };
    for (const [query, found] of Object.entries(expected))
      expect(await ids(`/requests?${query}`), query).toEqual(found);
    for (const query of ["colour=red", "outcome=fine", "status=ok", "since=yesterday", "cursor=abc", "limit=0"]) {
      expect((await ops(`GET /requests?${query}`)).json.fields[0].field).toBe(query.split("=")[0]);
    }
  });

  test("paging gives each request of one millisecond once, while more arrive", async () => {
    const { order, get } = await startDesk(database);
    const sent = [];
    for (let i = 0; i < 5; i++) sent.unshift(idOf(await order(`k${i}`)));
    const seen = [];
    for (let cursor = ""; cursor !== null; await order(undefined)) {
      const page = await get(`/requests?limit=2&until=2028-01-01&cursor=${cursor}`);
      seen.push(...page.data.map(({ id }) => id));
      cursor = page.next_cursor;
    }
    expect(seen).toEqual(sent);
  });

  test("a search for a rare value skips to when it occurred, and misses none", async () => {
    const { acme, customer, order, ops, call, clock, runtime } = await startDesk(database);
    const { id: apiKey, secret } = (await ops(`POST /customers/${acme.id}/api-keys`)).json;
    const other = await customer();
    const rare = [];
    for (let minute = 0; minute < 12; minute++) {
      const headers = { "x-api-key": secret };
      if (minute === 0 || minute === 3) rare.unshift(idOf(await call("POST /scarce", { headers, body: { act: 203 } })));
      for (let i = 0; i < 2; i++) await order(undefined);
      await other.call("GET /orders");
      await runtime.log.flush();
      clock.advance("1m");
    }
    const list = (filter, scan) =>
      runtime.store.report.listRequests({ filter, scan: { limit: 9, reach: 12, ...scan } });
    async function all(filter, scan) {
      const { rows, stoppedAt } = await list(filter, scan);
      return [...rows.map(({ id }) => id), ...(stoppedAt ? await all(filter, { ...scan, before: stoppedAt }) : [])];
    }

    for (const filter of [{ route: "POST /scarce" }, { pool: "scarce" }, { status: [[203, 203]] }, { apiKey }]) {
      expect((await list(filter)).rows[0]?.id).toBe(rare[0]);
      for (const reach of [1, 12]) expect(await all(filter, { reach })).toEqual(rare);
      expect(await all(filter, { from: rare[0] })).toEqual([rare[0]]);
    }
    expect(await list({ api: "gone" })).toEqual({ rows: [], stoppedAt: null });
  });

  test("a search for a value that no rollup has pauses at its reach, and goes on from there", async () => {
    const { order, runtime } = await startDesk(database);
    const rare = idOf(await order("rare"));
    for (let i = 0; i < 4; i++) await order(undefined);
    await runtime.log.flush();
    const list = (before) =>
      runtime.store.report.listRequests({ filter: { key: "rare" }, scan: { before, limit: 9, reach: 3 } });

    const paused = await list();
    expect(paused.rows).toEqual([]);
    expect(await list(paused.stoppedAt)).toMatchObject({ rows: [{ id: rare }], stoppedAt: null });
  });

  test("a list and its export go on past a pause", async () => {
    const { acme, order, lookUp, runtime, clock, get, ops } = await startDesk(database);
    const rare = await lookUp(await order("rare"));
    const { rows } = await runtime.store.report.listRequests({ filter: {}, scan: { limit: 1, reach: 1 } });
    clock.advance("1m");
    const requests = Array.from({ length: REACH.req / 4 }, () => ({
      ...rows[0],
      id: newId("req", clock.now()),
      key: null,
    }));
    await runtime.store.write.appendLog({
      requests,
      traffic: [],
      usage: [],
      replays: [],
      usedApiKeys: [],
      now: clock.now(),
    });

    const path = `/requests?customer=${acme.id}&key=rare`;
    const paused = await get(path);
    expect(paused).toMatchObject({ data: [], has_more: true, searched_back_to: "2027-01-15T12:01:00.000Z" });
    expect(await get(`${path}&cursor=${paused.next_cursor}`)).toMatchObject({
      data: [{ id: rare.id }],
      has_more: false,
    });
    expect((await ops(`GET ${path}&format=csv`)).text).toContain(rare.id);
  });

  test("the export keeps a customer's text from being a formula", async () => {
    const { order, ops } = await startDesk(database);
    await order('=HYPERLINK("x")');
    const [header, row] = (await ops("GET /requests?format=csv&outcome=executed")).text.split("\r\n");
    expect(header).toMatch(/^id,created_at,.*,charged,refunded,usage,.*$/);
    expect(row).toContain(`"'=HYPERLINK(""x"")"`);
  });

  test("a conflict shows the two requests field by field, without their secrets", async () => {
    const { acme, lookUp } = await startDesk(database);
    const send = (body) => acme.call("POST /orders?token=t0ps3cret", { key: "k", body });
    const first = await send({ address: "1 Main St", items: [{ name: "a", qty: 1 }], password: "hunter2", gone: 1 });
    const second = await send({
      address: "1 Main St ",
      items: [{ name: "b", qty: 1, gift: true }],
      password: "hunter3",
    });

    const found = await lookUp(second);
    expect(found.diff).toContainEqual({ path: "body.items.0.name", before: "a", after: "b" });
    expect(found.comparison.map(({ path, changed }) => `${changed ? "*" : ""}${path}`).join(" ")).toBe(
      "method path query.token *body.address *body.items.0.name body.items.0.qty *body.items.0.gift *body.password *body.gone",
    );
    expect(found).toMatchObject({ first_request_id: idOf(first), timeline: [{ charged: 2 }, { charged: 0 }] });
    expect(found.curl).toContain("--data-binary @body");
    expect(JSON.stringify([found, await lookUp(first)])).not.toMatch(new RegExp(`hunter|t0ps3cret|${acme.secret}`));
  });

  test("a 429 names its source, and the calls that filled the window", async () => {
    const { acme, clock, lookUp, order, ops, call } = await startDesk(database);
    const second = (await ops(`POST /customers/${acme.id}/api-keys`)).json;
    const scarce = () => acme.call("POST /scarce", { key: "k" });
    await scarce();
    clock.advance("2m");
    await scarce();
    await scarce();
    const burst = await lookUp(await scarce());
    clock.advance("30s");
    await call("POST /scarce", { headers: { "x-api-key": second.secret } });
    const window = await lookUp(await scarce());

    const replays = { api_key_id: acme.apiKeyId, outcome: "replayed", calls: 2 };
    expect(burst.limit).toMatchObject({ refused_by: "burst", window: { limit: 2, calls: [replays] } });
    expect(burst.explanation).toContain("The burst limit of the `scarce` pool, 2 calls in one second, was spent.");
    const calls = [replays, { api_key_id: second.id, api_key_hint: second.hint, outcome: "executed", calls: 1 }];
    expect(window.limit).toMatchObject({ refused_by: "window", pool: "scarce", used: 3, window: { limit: 3, calls } });
    expect(window.explanation).toContain("3 calls a minute, was full");

    await acme.call("POST /seats");
    expect((await lookUp(await acme.call("POST /seats"))).limit.refused_by).toBe("quota");
    expect((await lookUp(await order("u", { act: 429 }))).limit.refused_by).toBe("upstream");
  });

  test("past retention, a charge is still explained, and any other ID is said to be too old", async () => {
    const { order, clock, tick, lookUp, ids } = await startDesk(database);
    const [charged, replay] = [await order("k"), await order("k")];
    await tick();
    clock.advance("31d");
    await tick();

    expect(await ids("/requests")).toEqual([]);
    const found = await lookUp(charged);
    expect(found).toMatchObject({ source: "ledger", charged: 2, key: "k", route: "POST /orders", status: null });
    expect(found.explanation).toContain("made at 12:00:00 UTC on 15 Jan 2027");
    expect(await lookUp(replay)).toMatchObject({ status: 404, detail: expect.stringContaining("retention of 30d") });
  });

  test("an ID that a flood may have dropped is said to be so, and one that is merely unknown is not", async () => {
    const { call, lookUp, get, clock } = await startDesk(database);
    const flood = await Promise.all(Array.from({ length: FLOOD_ROWS }, () => call("GET /orders")));
    expect((await lookUp(await call("GET /orders"))).detail).toContain("dropped in a flood: 1 call in that minute");
    expect((await lookUp(flood[0])).outcome).toBe("rejected");
    clock.advance("1m");
    expect((await get(`/requests/${newId("req", clock.now())}`)).detail).toContain("The log has no request");
    expect((await get("/requests/nonsense")).detail).toContain("not a request ID");
  });
});

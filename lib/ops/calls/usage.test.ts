import { describe, expect, test } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";

const shop = {
  plans: { free: { pools: { standard: { limit: 3 }, write: { limit: 10, burst: 2 } } } },
  routes: { "GET /things": { handler: () => ({ body: [] }) }, "POST /things": { handler: () => ({ body: {} }) } },
};

async function repeat(times, send) {
  for (let sent = 0; sent < times; sent++) await send();
}

async function allPages(ops, query) {
  const rows = [];
  for (let cursor = ""; cursor !== null; ) {
    const { json } = await ops(`GET /usage?${query}&cursor=${cursor}`);
    rows.push(...json.data);
    cursor = json.next_cursor;
  }
  return rows;
}

describe.each(DATABASES)("on %s", (database) => {
  test("usage now is what the counters say, and reading it counts nothing", async () => {
    const { ops, customer, clock } = await startGate(shop, { database });
    const [busy, idle] = [await customer(), await customer()];
    await repeat(4, () => busy.call("GET /things"));

    const spent = { customer_id: busy.id, api_key_id: null, pool: "standard", limit: 3, used: 3, window_refusals: 1 };
    for (const query of ["", "api=shop", "refused=true", `customer=${busy.id}&pool=standard`]) {
      expect((await ops(`GET /usage?${query}`)).json.data).toMatchObject([
        { ...spent, reset_at: "2027-01-15T12:01:00.000Z" },
      ]);
    }
    for (const query of ["api=other", "pool=write", "customer=cus_none", `customer=${busy.id}&api=other`]) {
      expect((await ops(`GET /usage?${query}`)).json.data).toEqual([]);
    }
    expect((await ops(`GET /usage?customer=${idle.id}`)).json.data).toMatchObject([
      { pool: "write", used: 0, limit: 10, burst: 2 },
      { pool: "standard", used: 0 },
    ]);

    await ops(`PATCH /customers/${busy.id}`, { body: { pools: { standard: { limit: 8 } } } });
    clock.advance("61s");
    expect((await ops("GET /usage")).json.data).toMatchObject([{ used: 0, limit: 8 }]);
    clock.advance("10m");
    expect((await ops("GET /usage")).json.data).toEqual([]);
  });

  test("a contract that counts per API key has a row for each", async () => {
    const contract = { extends: "standard", limits: { per: "apiKey" } };
    const { ops, customer } = await startGate({ ...shop, contract }, { database });
    const { id, apiKeyId, call } = await customer();
    const second = (await ops(`POST /customers/${id}/api-keys`)).json;
    await repeat(2, () => call("GET /things"));
    expect((await ops(`GET /usage?customer=${id}&pool=standard`)).json.data).toMatchObject([
      { api_key_id: second.id, used: 0 },
      { api_key_id: apiKeyId, used: 2 },
    ]);
  });

  test("with since, minutes are summed over nodes, with window and burst refusals apart", async () => {
    const gate = await startGate(shop, { database });
    const { id, apiKeyId, call } = await gate.customer();
    await repeat(5, () => call("GET /things"));
    const elsewhere = { minute: gate.clock.now(), node: "other", customerId: id, apiKeyId, pool: "standard" };
    const usage = [{ ...elsewhere, admitted: 1, windowRefusals: 4, burstRefusals: 0 }];
    await gate.runtime.store.write.appendLog({
      requests: [],
      traffic: [],
      usage,
      replays: [],
      usedApiKeys: [],
      now: 0,
    });
    gate.clock.advance("2m");
    await repeat(3, () => call("POST /things"));

    expect((await gate.ops("GET /usage?since=2027-01-15T12:00:30Z")).json.data).toMatchObject([
      {
        minute: "2027-01-15T12:02:00.000Z",
        api_key_id: apiKeyId,
        pool: "write",
        used: 2,
        window_refusals: 0,
        burst_refusals: 1,
      },
      {
        minute: "2027-01-15T12:00:00.000Z",
        limit: 3,
        used: 4,
        window_refusals: 6,
        reset_at: "2027-01-15T12:01:00.000Z",
      },
    ]);
    expect((await gate.ops("GET /usage?since=2027-01-15&until=2027-01-15T12:02Z")).json.data).toHaveLength(1);
    expect((await gate.ops(`GET /usage/history?since=2027-01-15T12:00Z&customer=${id}`)).json.points).toMatchObject([
      { busiest_minute: 4, window_refusals: 6, burst_refusals: 0 },
      { busiest_minute: 0, window_refusals: 0, burst_refusals: 0 },
      { busiest_minute: 2, window_refusals: 0, burst_refusals: 1 },
    ]);
    expect((await gate.ops("GET /usage/history?api=shop")).json.points.at(-1)).toMatchObject({
      busiest_minute: null,
      burst_refusals: 1,
    });
  });

  test("paging gives each row once, in both forms", async () => {
    const { ops, customer, clock } = await startGate(shop, { database });
    const customers = await Promise.all(Array.from({ length: 5 }, () => customer()));
    await repeat(3, async () => {
      for (const { call } of customers) await Promise.all([call("GET /things"), call("POST /things")]);
      clock.advance("1m");
    });
    for (const [query, rows] of [
      ["", 10],
      ["since=2027-01-15", 30],
      [`customer=${customers[0].id}`, 2],
    ]) {
      const whole = await allPages(ops, query);
      expect(whole).toHaveLength(rows);
      for (const limit of [1, 4]) expect(await allPages(ops, `${query}&limit=${limit}`)).toEqual(whole);
    }
  });
});

test("a filter that makes no sense is refused by name", async () => {
  const { ops } = await startGate(shop);
  const refusals = {
    "usage?until=2027-01-15": "until",
    "usage?plan=free": "plan",
    "usage/history?since=2030-01-01": "since",
  };
  for (const [path, field] of Object.entries(refusals)) {
    expect(await ops(`GET /${path}`)).toMatchObject({ status: 400, json: { fields: [{ field }] } });
  }
});

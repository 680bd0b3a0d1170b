import { describe, expect, test } from "vitest";
import { DATABASES, startGate, startShop } from "../../testing/gate.ts";
import { sendJson, tally, times } from "../../testing/http.ts";

/** Answers with whatever headers and status the request's body asks for. */
function obliging(request, response) {
  const { status = 200, ...headers } = request.body.length > 0 ? JSON.parse(request.body) : {};
  sendJson(response, status, {}, headers);
}

describe.each(DATABASES)("on %s", (database) => {
  test("a balance buys exactly what it covers, however many ask at once", async () => {
    const { backend, call, row } = await startShop(undefined, { routes: { "POST /x": { price: 3 } } }, { database });
    const answers = await times(20, (i) => call("POST /x", { key: `k${i}` }));
    expect(tally(answers)).toEqual({ 201: 3, 402: 17 });
    expect(backend.runs).toHaveLength(3);
    expect(await row()).toMatchObject({ balance: 1, reserved: 0 });
  });

  test("a quota admits exactly its limit, and only a reported decrease frees a place", async () => {
    const api = {
      plans: { free: { quotas: { seat: 3 } } },
      routes: { "POST /seats": { quota: { seat: 1 } }, "DELETE /seats": {} },
    };
    const { call, row } = await startShop(obliging, api, { database });
    const answers = await times(8, () => call("POST /seats"));
    expect(tally(answers)).toEqual({ 200: 3, 429: 5 });

    await times(5, () => call("DELETE /seats"));
    await call("DELETE /seats", { body: { status: 404, "oncegate-quota": "seat=-1" } });
    const refusal = await call("POST /seats");
    expect(refusal.json).toMatchObject({ code: "quota_exceeded", retriable: false, quota: 3, active: 3, requested: 1 });
    expect(refusal.headers["retry-after"]).toBeUndefined();

    await call("DELETE /seats", { body: { "oncegate-quota": "seat=-9" } });
    expect((await row()).quotas.seat).toMatchObject({ active: 0, reserved: 0, peak: 3 });
  });
});

test("a postpaid balance goes below zero", async () => {
  const api = { plans: { metered: { billing: "postpaid" } }, routes: { "GET /x": { price: 25 } } };
  const { call, row } = await startShop(undefined, api);
  await call("GET /x");
  expect((await row()).balance).toBe(-15);
});

test.each([
  ["2", 2],
  ["0", 0],
  ["99", 5],
  ["-1", 5],
  ["lots", 5],
])("an upstream that reports a charge of %s on a price of 5 is charged %i", async (reported, charged) => {
  const { call, row } = await startShop(obliging, { routes: { "POST /x": { price: 5 } } });
  const { headers } = await call("POST /x", { body: { "oncegate-charge": reported } });
  expect([headers["x-credits-charged"], headers["oncegate-charge"]]).toEqual([`${charged}`, undefined]);
  expect(await row()).toMatchObject({ balance: 10 - charged, reserved: 0 });
});

test("a price and a quota may follow from the request, and a handler may use less of either", async () => {
  const route = {
    price: ({ body }) => body.items,
    quota: ({ body }) => ({ item: body.items }),
    handler: ({ body }) => ({ charge: body.used, quota: { item: body.used } }),
  };
  const gate = await startGate({ plans: { free: { grant: 10, quotas: { item: 20 } } }, routes: { "POST /x": route } });
  const { call, row } = await gate.customer();
  await call("POST /x", { body: { items: 6, used: 4 } });
  await call("POST /x", { body: { items: 1, used: 50 } });
  expect(await row()).toMatchObject({ balance: 5, reserved: 0, quotas: { item: { active: 5, reserved: 0 } } });
  expect((await call("POST /x", { body: { items: 6, used: 1 } })).status).toBe(402);
});

test.each([-1, 1.5, "2", null])("a price that comes out as %j runs nothing and charges nothing", async (amount) => {
  const { backend, call, row } = await startShop(undefined, { routes: { "POST /x": { price: () => amount } } });
  expect((await call("POST /x", { key: "k" })).json.code).toBe("internal_error");
  expect(backend.runs).toHaveLength(0);
  expect((await row()).balance).toBe(10);
});

test("a monthly quota starts each month at zero, and a standing one carries its peak over", async () => {
  const plans = { free: { quotas: { order: { limit: 1, per: "month" }, seat: 5 } } };
  const { gate, call, row } = await startShop(obliging, {
    plans,
    routes: { "POST /x": { quota: { order: 1, seat: 2 } } },
  });
  await call("POST /x");
  gate.clock.set("2027-01-31T23:59:59.999Z");
  expect((await call("POST /x")).status).toBe(429);
  gate.clock.advance(1);
  await call("POST /x", { body: { "oncegate-quota": "seat=-1" } });
  expect((await row()).quotas).toMatchObject({ order: { active: 1 }, seat: { active: 1, month: "2027-02", peak: 2 } });
});

test("a body that the upstream will read as a form is priced as a form", async () => {
  const { call, row } = await startShop(undefined, { routes: { "POST /x": { price: ({ body }) => Number(body.n) } } });
  await call("POST /x", {
    body: '{"n":1,"x":"&n=7&"}',
    headers: { "content-type": "application/x-www-form-urlencoded" },
  });
  expect((await row()).balance).toBe(3);
});

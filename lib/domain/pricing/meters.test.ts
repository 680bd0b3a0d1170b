import { describe, expect, test, vi } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";
import { latch, sendJson, startBackend, tally, times } from "../../testing/http.ts";
import { booksOf } from "../../testing/meters.ts";

const METER = { rates: { seconds: 0.25, pages: 2 }, estimate: { seconds: 20 } };
const echo = ({ body }) => ({ body: {}, usage: body.usage });

/** A handler that reports the usage that it is sent, for a customer with a balance of 100. */
async function startMetered({ meter, route, plan = {}, balance = 100, ...options } = {}) {
  const routes = { "POST /x": { meter: { ...METER, ...meter }, handler: echo, ...route } };
  const gate = await startGate({ plans: { default: plan }, routes }, options);
  const customer = await gate.customer({ balance });
  const books = booksOf(gate.ops, customer.id);
  return {
    gate,
    ...customer,
    ...books,
    use: (usage, key) => customer.call("POST /x", { key, body: { usage } }),
    story: async ({ headers }) => (await gate.ops(`GET /requests/${headers["x-request-id"]}`)).json,
    attention: () => gate.tick().then(books.attention),
  };
}

/** A handler that waits for `gone` before it reports. */
function waiting() {
  const gone = latch();
  const handler = vi.fn((ctx) => gone.then(() => echo(ctx)));
  return { gone, route: { handler }, started: (count) => vi.waitUntil(() => handler.mock.calls.length === count) };
}

describe.each(DATABASES)("on %s", (database) => {
  test("fractions are carried, and the entry, the request and the statement have the exact costs", async () => {
    const { gate, id, use, row, charges, problems, story } = await startMetered({
      database,
      meter: { label: () => "basic" },
    });
    const answers = [];
    for (const usage of [{ seconds: 2.4 }, { seconds: 2.4 }, { seconds: 4.5, pages: 1 }])
      answers.push(await use(usage));
    expect(answers.map(({ headers }) => headers["x-credits-charged"])).toEqual(["0", "1", "3"]);
    expect(await row()).toMatchObject({ balance: 96, reserved: 0, fraction: "0.325" });

    const about = { rates: METER.rates, per: 1, label: "basic", estimated: false, uncollected: 0 };
    expect(await charges()).toMatchObject([
      { amount: 0, cost: "0.6", usage: { seconds: 2.4 }, ...about },
      { amount: -1, cost: "0.6" },
      { amount: -3, cost: "3.125", usage: { seconds: 4.5, pages: 1 } },
    ]);
    const request = await story(answers[2]);
    expect(request).toMatchObject({ charged: 3, cost: "3.125", usage: { seconds: 4.5, pages: 1 }, ...about });
    expect(request.explanation_parts.money).toBe(
      "It was charged 3 credits. With basic, it used 4.5 seconds at 0.25 credits each and 1 pages at 2 credits each, " +
        "which cost 3.125 credits. Charges are in steps of 1 credit, and what is left over is carried from each to the next.",
    );

    const usage = [
      { route: "POST /x", label: "basic", name: "pages", quantity: 1, cost: "2" },
      { route: "POST /x", label: "basic", name: "seconds", quantity: 9.3, cost: "2.325" },
    ];
    expect((await gate.ops("GET /statements")).json.data).toMatchObject([{ calls: 3, charged: 4, usage }]);
    expect((await gate.ops("GET /statements?format=csv")).text).toMatch(/POST \/x,,,,.*basic,seconds,9.3,2.325/);
    gate.clock.advance("1d");
    await use({ seconds: 0.7 });
    for (const query of ["", `?customer=${id}`]) {
      const { totals, days } = (await gate.ops(`GET /metered-usage${query}`)).json;
      expect(totals).toMatchObject([usage[0], { quantity: 10, cost: "2.5", calls: 4 }]);
      expect(days.map(({ day, cost }) => `${day} ${cost}`)).toEqual([
        "2027-01-15 2",
        "2027-01-15 2.325",
        "2027-01-16 0.175",
      ]);
    }
    expect(await problems()).toEqual([]);
  });

  test("calls at once on two nodes add up exactly", async () => {
    const first = await startMetered({ database, balance: 1000 });
    const second = await startGate({ routes: { "POST /x": { meter: METER, handler: echo } } }, first.gate.shared);
    const body = { usage: { seconds: 0.1 } };
    await times(90, (i) => (i % 2 ? first.gate : second).call("POST /x", { body, headers: first.headers }));
    expect(await first.row()).toMatchObject({ balance: 998, fraction: "0.25" });
    expect(await first.problems()).toEqual([]);
  });

  test("more than the estimate is charged from credit that nobody has reserved, and the rest is uncollected", async () => {
    const { gone, route, started } = waiting();
    const handler = (ctx) => (ctx.body.usage.pages ? echo(ctx) : route.handler(ctx));
    const { use, row, charges, attention, problems } = await startMetered({
      database,
      balance: 12,
      route: { handler },
    });
    const other = use({ seconds: 20 });
    await started(1);
    expect((await use({ pages: 5.25 })).headers["x-credits-charged"]).toBe("7");
    gone.open();
    expect((await other).headers["x-credits-charged"]).toBe("5");
    expect(await row()).toMatchObject({ balance: 0, fraction: "0.5" });
    expect(await charges()).toMatchObject([{ cost: "10.5", uncollected: 3 }, { uncollected: 0 }]);
    expect(await attention()).toMatchObject([{ type: "charge.uncollected", subject: "POST /x" }]);
    expect(await problems()).toEqual([]);
  });

  test("concurrency refuses new work only, and frees a place however a call ends", async () => {
    const { gone, route, started } = waiting();
    const handler = (ctx) =>
      ctx.body.usage === "now" ? {} : ctx.body.usage ? route.handler(ctx) : ctx.fail(400, "no", "No");
    const { use, row, problems, story } = await startMetered({
      database,
      plan: { concurrency: 2 },
      route: { handler },
    });
    await Promise.all([use("now", "done"), use(undefined)]);
    const running = times(2, () => use({ seconds: 1 }));
    await started(2);
    expect(await problems()).toEqual([]);
    const refused = await use({ seconds: 1 }, "later");
    expect(refused).toMatchObject({ status: 429, json: { code: "rate_limited", retriable: true, concurrency: 2 } });
    expect(await story(refused)).toMatchObject({
      explanation: expect.stringContaining("had 2 calls running"),
      limit: { refused_by: "concurrency", window: null },
    });
    expect((await use("now", "done")).headers["idempotent-replayed"]).toBe("true");
    gone.open();
    expect(tally(await running)).toEqual({ 200: 2 });
    expect((await use({ seconds: 1 }, "later")).status).toBe(200);
    expect((await row()).running).toBe(0);
  });
});

test("a spend limit bounds what is charged beyond the estimate", async () => {
  const { use, charges } = await startMetered({ plan: { billing: "postpaid", spendLimit: 8 } });
  await use({ pages: 10 });
  expect(await charges()).toMatchObject([{ amount: -8, cost: "20", uncollected: 12 }]);
});

test("at least 1 is reserved, unless every rate is 0", async () => {
  const meter = { rates: ({ query }) => ({ seconds: Number(query.rate) }), estimate: { seconds: 0 } };
  const { call, charges } = await startMetered({ meter, balance: 0 });
  const body = { usage: { seconds: 3 } };
  expect((await call("POST /x?rate=0.001", { body })).json).toMatchObject({ code: "insufficient_credits", price: 1 });
  expect((await call("POST /x?rate=0", { body })).status).toBe(200);
  expect(await charges()).toMatchObject([{ amount: 0, cost: "0", usage: { seconds: 3 } }]);
});

test("a call that the rates don't price is a 400 and uses no key, but its replay is still served", async () => {
  const rates = { a: { seconds: 1 }, b: { pages: 1 } };
  const handler = vi.fn(() => ({ usage: { seconds: 2 } }));
  const meter = { rates: ({ body }) => rates[body.model], label: ({ body }) => body.model };
  const { call } = await startMetered({ meter, route: { handler } });
  const send = (model) => call("POST /x", { key: "k", body: { model } });
  for (const model of ["b", "c", "constructor", "__proto__", undefined]) expect((await send(model)).status).toBe(400);
  expect((await send("c")).json.detail).toBe('There is no price for "c". Nothing ran.');
  expect(handler).not.toHaveBeenCalled();

  expect((await send("a")).status).toBe(200);
  delete rates.a;
  expect((await send("a")).headers["idempotent-replayed"]).toBe("true");
});

test.each([
  [{ seconds: 8, pages: -1 }, { seconds: 8 }, ["usage.invalid"]],
  [{ seconds: 8, pages: "3" }, { seconds: 8 }, ["usage.invalid"]],
  [{ seconds: 8, rows: 3 }, { seconds: 8 }, ["usage.invalid"]],
  [{ seconds: 8, pages: 1e300 }, { seconds: 8 }, ["usage.invalid"]],
  [{ seconds: 8, pages: 1e15 }, { seconds: 8 }, ["usage.invalid"]],
  [{ seconds: 0 }, { seconds: 0 }, []],
  [{ pages: 1e6 }, { pages: 1e6 }, ["usage.large"]],
  [{ seconds: null }, METER.estimate, ["usage.estimated", "usage.invalid"]],
  [12.5, METER.estimate, ["usage.estimated", "usage.invalid"]],
  [undefined, METER.estimate, ["usage.estimated"]],
])("the report %j is charged as %j", async (report, usage, types) => {
  const { use, charges, attention } = await startMetered({ plan: { billing: "postpaid" } });
  expect((await use(report)).status).toBe(200);
  const [charge] = await charges();
  expect([charge.usage, charge.estimated]).toEqual([usage, usage === METER.estimate]);
  expect((await attention()).map(({ type }) => type).sort()).toEqual(types);
});

test("an error is free, whatever it reports, and needs no attention", async () => {
  const handler = () => ({ status: 500, usage: { seconds: -1, pages: 3 } });
  const { use, row, charges, attention } = await startMetered({ route: { handler } });
  await use();
  expect([await row(), await charges(), await attention()]).toMatchObject([{ balance: 100, reserved: 0 }, [], []]);
});

test("a job is charged at the rates of its claim, and corrects its pool", async () => {
  const rates = { seconds: 0.25 };
  const { gate, use, row, charges } = await startMetered({
    meter: { rates: () => rates },
    route: { job: { type: "x", backoff: [] } },
    plan: { concurrency: 1, pools: { audio: { limit: 45, counts: ["seconds"] } } },
  });
  const submit = async () => (await use({ seconds: 10 })).status;
  expect([await submit(), await submit(), await submit()]).toEqual([202, 202, 429]);
  expect((await row()).reserved).toBe(10);
  rates.seconds = 100;
  await vi.waitUntil(async () => (await gate.tick().then(charges)).length === 2);
  expect(await charges()).toMatchObject([{ amount: -2, cost: "2.5", rates: { seconds: 0.25 } }, { amount: -3 }]);
  rates.seconds = 1;
  await gate.idle();
  expect([await submit(), await submit()]).toEqual([202, 429]);
});

test("a held key that an operator charges costs its estimate", async () => {
  const backend = await startBackend((request) => request.socket.destroy());
  const gate = await startGate({ upstream: backend.url, routes: { "POST /x": { meter: METER } } });
  const { id, call } = await gate.customer({ balance: 10 });
  await call("POST /x", { key: "k" });
  const [held] = (await gate.ops("GET /idempotency-keys?state=held")).json.data;
  const body = { state: "completed", status: 200, charge: true };
  expect((await gate.ops(`POST /idempotency-keys/${held.id}/resolve`, { body })).status).toBe(200);
  expect(await booksOf(gate.ops, id).charges()).toMatchObject([
    { amount: -5, usage: { seconds: 20 }, estimated: true },
  ]);
});

test("another spelling of a metered path is metered, beside a free wildcard", async () => {
  const backend = await startBackend((_, response) => sendJson(response, 200, {}, { "oncegate-usage": "pages=1" }));
  const gate = await startGate({ upstream: backend.url, routes: { "POST /x": { meter: METER }, "ALL /*": {} } });
  const { call, row } = await gate.customer({ balance: 100 });
  for (const path of ["/X", "/x/", "/x.json", "/y"]) await call(`POST ${path}`);
  expect((await row()).balance).toBe(94);
});

describe.each([false, true])("a pool that counts, with Redis %s", (redis) => {
  const plan = { pools: { standard: { limit: 100 }, audio: { limit: 50, counts: ["seconds"] } } };
  const left = async ({ gate, id }) => (await gate.ops(`GET /usage?customer=${id}&pool=audio`)).json.data[0].used;

  test("takes the estimate, is corrected past its limit, and lets a replay through", async () => {
    const { gone, route, started } = waiting();
    const shop = await startMetered({ plan, route, redis });
    const running = Promise.all([shop.use({ seconds: 1.5 }, "k"), shop.use({ seconds: 70 })]);
    await started(2);
    const refused = await shop.use({ seconds: 1 });
    expect(refused).toMatchObject({ status: 429, json: { pool: "audio", limit: 50, requested: 20 } });
    expect(refused.headers).toMatchObject({ "x-ratelimit-pool": "audio", "x-ratelimit-remaining": "10" });
    expect((await shop.story(refused)).explanation).toContain("40 were taken, and this call was estimated at 20");
    gone.open();
    await running;
    expect((await shop.use({ seconds: 1.5 }, "k")).headers["idempotent-replayed"]).toBe("true");
    expect((await shop.use({ seconds: 1 })).status).toBe(429);
    expect(await left(shop)).toBe(72);
  });

  test("takes at most its limit, and nothing for a call that is refused credit", async () => {
    const shop = await startMetered({ plan, redis, balance: 25, meter: { estimate: { seconds: 100 } } });
    expect([(await shop.use({ pages: 1 })).status, (await shop.use({})).status]).toEqual([200, 402]);
    expect(await left(shop)).toBe(0);
  });
});

test("a quota that counts is corrected past its limit, and then refuses", async () => {
  const plan = {
    quotas: { audio: { limit: 15, per: "month", counts: ["seconds"] }, print: { limit: 9, counts: ["pages"] } },
  };
  const { gate, use, row, problems } = await startMetered({ plan });
  expect((await use({ seconds: 30.2, pages: 10 })).status).toBe(200);
  expect((await row()).quotas).toMatchObject({ audio: { active: 31, reserved: 0 }, print: { active: 10 } });
  expect((await use({ seconds: 1 })).json).toMatchObject({ code: "quota_exceeded", quota_name: "audio" });
  gate.clock.advance("31d");
  expect((await use({ seconds: 1 })).status).toBe(200);
  expect(await problems()).toEqual([]);
});

import { describe, expect, test } from "vitest";
import { limitHeaderNames, times, unixSeconds } from "../support.ts";
import { ASSESS, CLAIM, everyPost, FIELD, KEY, LOOPBACK_HOOKS, refusal, start } from "./support.ts";

const MINUTE_HEADERS = ["x-ratelimit-limit", "x-ratelimit-pool", "x-ratelimit-remaining", "x-ratelimit-reset"];
const sandbox = () => start({ plan: "sandbox" });
const window = ({ headers }) => [
  headers["x-ratelimit-pool"],
  +headers["x-ratelimit-limit"],
  +headers["x-ratelimit-remaining"],
];

describe("pools", () => {
  test.each([
    ["sandbox", 60, 10, 2, 10, 10],
    ["starter", 600, 60, 5, 20, 1000],
    ["growth", 2000, 200, 20, 50, 10_000],
    ["scale", 6000, 600, 60, 150, 100_000],
    ["enterprise", 20_000, 2000, 200, 500, 1_000_000],
  ])("%s has three of its own, of %i, %i and %i a minute", async (plan, standard, write, expensive, burst, parcels) => {
    const api = await start({ plan });
    expect(window(await api.post(ASSESS, CLAIM))).toEqual(["expensive", expensive, expensive - 1]);
    expect(window(await api.post("/v1/parcels", FIELD))).toEqual(["write", write, write - 1]);
    const account = await api.call("GET /v1/account");
    expect(window(account)).toEqual(["standard", standard, standard - 1]);
    expect(account.json).toMatchObject({ plan, burst, quotas: { parcel: { limit: parcels, active: 1 } } });
  });

  test("are chosen by method, unless the route is expensive", async () => {
    const api = await start(LOOPBACK_HOOKS);
    for (const { path, body, pool } of await everyPost(api))
      expect(window(await api.post(path, body))[0], path).toBe(pool);
    for (const method of ["GET", "HEAD", "OPTIONS"]) {
      expect(window(await api.call(`${method} /v1/parcels`))[0]).toBe("standard");
    }
    for (const items of ["parcels", "portfolios", "webhooks"]) {
      expect(window(await api.call(`DELETE /v1/${items}/x`))[0]).toBe("write");
    }
  });

  test("are separate, and counted for each API key", async () => {
    const api = await sandbox();
    await times(2, () => api.post(ASSESS, CLAIM));
    expect((await api.post(ASSESS, CLAIM)).status).toBe(429);
    expect((await api.call("GET /v1/parcels")).status).toBe(200);
    expect((await api.post("/v1/parcels", FIELD)).status).toBe(201);
    expect((await (await api.secondApiKey())(`POST ${ASSESS}`, { key: KEY, body: CLAIM })).status).toBe(202);
  });

  test("count a replay like a first call", async () => {
    const api = await sandbox();
    await api.post(ASSESS, CLAIM, KEY);
    const replay = await api.post(ASSESS, CLAIM, KEY);
    expect([replay.status, window(replay)]).toEqual([200, ["expensive", 2, 0]]);
    expect(refusal(await api.post(ASSESS, CLAIM, KEY))).toEqual([429, "rate_limited"]);
  });

  test("count a batch of up to 500 parcels as one write", async () => {
    const api = await sandbox();
    const batch = (count) => api.post("/v1/indices/batch", { parcel_ids: Array(count).fill("prc_demo_wheat") });
    const full = await batch(500);
    expect([full.json.data.length, window(full)]).toEqual([500, ["write", 10, 9]]);
    expect(refusal(await batch(501))).toEqual([400, "validation_error"]);
  });

  test("can be raised for one customer", async () => {
    const api = await start();
    await api.gate.ops(`PATCH /customers/${api.id}`, { body: { pools: { expensive: { limit: 900 } } } });
    await api.gate.tick();
    expect(window(await api.post(ASSESS, CLAIM))).toEqual(["expensive", 900, 899]);
  });

  test("show in four headers, on errors too", async () => {
    const api = await sandbox();
    const answers = [
      await api.post("/v1/parcels", FIELD, KEY),
      await api.post("/v1/parcels", { ...FIELD, name: "Other" }, KEY),
      await api.call("POST /v1/parcels", { body: FIELD }),
      await api.call("GET /v1/nothing"),
      await api.post("/v1/parcels/bulk", { parcels: Array(10).fill(FIELD) }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([201, 409, 400, 404, 429]);
    for (const answer of answers) expect(limitHeaderNames(answer)).toEqual(MINUTE_HEADERS);
  });
});

describe("429 rate_limited", () => {
  test("names the pool, and the same request goes through at X-RateLimit-Reset", async () => {
    const api = await sandbox();
    const reset = unixSeconds(api.clock) + 60;
    api.clock.advance("20s");
    await times(2, () => api.post(ASSESS, CLAIM));
    const refused = await api.post(ASSESS, CLAIM, KEY);
    expect(refused.json).toEqual({
      error: {
        type: "rate_limited",
        message: expect.any(String),
        detail: { pool: "expensive", limit: 2, window_seconds: 60 },
        request_id: refused.headers["x-request-id"],
        doc_url: "http://gate.test/reference/agrovisio#rate_limited",
      },
    });
    expect(limitHeaderNames(refused)).toEqual(MINUTE_HEADERS);
    expect(refused.headers).toMatchObject({ "retry-after": "40", "x-ratelimit-reset": `${reset}` });
    api.clock.advance("39s");
    expect((await api.post(ASSESS, CLAIM, KEY)).status).toBe(429);
    api.clock.advance("1s");
    expect((await api.post(ASSESS, CLAIM, KEY)).status).toBe(202);
  });

  test("for a burst adds its own headers, and leaves the minute's budget alone", async () => {
    const api = await sandbox();
    const now = unixSeconds(api.clock);
    const refused = (await times(15, () => api.call("GET /v1/parcels"))).filter(({ status }) => status !== 200);
    expect(refused.map(refusal)).toEqual(Array(5).fill([429, "rate_limited"]));
    expect(refused[4].headers).toMatchObject({
      "retry-after": "1",
      "x-ratelimit-burst-limit": "10",
      "x-ratelimit-burst-reset": `${now + 1}`,
      "x-ratelimit-limit": "60",
      "x-ratelimit-remaining": "50",
      "x-ratelimit-reset": `${now + 60}`,
    });
    api.clock.advance("1s");
    expect(window(await api.call("GET /v1/parcels"))).toEqual(["standard", 60, 49]);
  });

  test("is the minute's when both limits are spent", async () => {
    const api = await sandbox();
    await times(10, () => api.post("/v1/cap/subsidy/calculate"));
    const refused = await api.post("/v1/cap/subsidy/calculate");
    expect([refused.headers["retry-after"], limitHeaderNames(refused)]).toEqual(["60", MINUTE_HEADERS]);
  });
});

describe("429 parcel_quota_exceeded", () => {
  async function withParcels(count) {
    const api = await sandbox();
    const accepted = await api.post("/v1/parcels/bulk", { parcels: Array(count).fill(FIELD) });
    await api.runJobs();
    return { api, ids: (await api.poll(accepted)).result.parcel_ids };
  }

  test("gives the figures, and waiting does not help", async () => {
    const { api } = await withParcels(8);
    for (const wait of ["0s", "40d"]) {
      api.clock.advance(wait);
      const refused = await api.post("/v1/parcels/bulk", { parcels: Array(3).fill(FIELD) }, KEY);
      expect([...refusal(refused), refused.headers["retry-after"]]).toEqual([429, "parcel_quota_exceeded", undefined]);
      expect(refused.json.error.detail).toEqual({ plan: "sandbox", quota: 10, active: 8, requested: 3 });
    }
  });

  test("ends with a deletion or an upgrade, and never touches the demo parcels", async () => {
    const { api, ids } = await withParcels(10);
    const create = async () => (await api.post("/v1/parcels", FIELD)).status;
    expect(await create()).toBe(429);
    const [demo] = (await api.call("GET /v1/parcels?demo=true")).json.data;
    expect((await api.post(ASSESS, { ...CLAIM, parcel_id: demo.id })).status).toBe(202);
    expect((await api.call(`DELETE /v1/parcels/${demo.id}`)).status).toBe(403);

    await times(3, () => api.call(`DELETE /v1/parcels/${ids[0]}`));
    expect([await create(), await create()]).toEqual([201, 429]);
    await api.gate.ops(`PATCH /customers/${api.id}`, { body: { plan: "starter" } });
    await api.gate.tick();
    expect(await create()).toBe(201);
  });

  test("a deletion does not lower the month's peak, which stays on its statement after the month has ended", async () => {
    const { api, ids } = await withParcels(7);
    for (const id of ids.slice(0, 4)) await api.call(`DELETE /v1/parcels/${id}`);
    expect((await api.call("GET /v1/account")).json.quotas.parcel).toMatchObject({ active: 3, peak: 7 });

    api.clock.set("2027-02-10T00:00:00Z");
    for (const [month, parcel] of [
      ["2027-01", 7],
      ["2027-02", 3],
    ]) {
      const { data } = (await api.gate.ops(`GET /statements?api=agrovisio&month=${month}`)).json;
      expect(data).toMatchObject([{ customer_id: api.id, peaks: { parcel } }]);
    }
  });
});

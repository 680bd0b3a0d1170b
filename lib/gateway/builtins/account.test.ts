import { describe, expect, test } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";

const shop = {
  builtins: { account: "/v1/account" },
  plans: {
    free: { grant: 10, pools: { standard: { limit: 60, burst: 10 }, write: { limit: 5 } }, quotas: { seat: 3 } },
  },
  routes: { "POST /v1/seats": { price: 2, quota: { seat: 1 }, handler: () => ({ status: 201 }) } },
};

describe.each(DATABASES)("the account builtin on %s", (database) => {
  test("shows the ops API's customer, with what is left of each pool", async () => {
    const gate = await startGate(shop, { database });
    const { call, id } = await gate.customer();
    await call("POST /v1/seats");

    const { json, headers } = await call("GET /v1/account");
    const { metadata: _, ...shared } = (await gate.ops(`GET /customers/${id}`)).json;
    expect(json).toMatchObject(shared);
    expect(json).not.toHaveProperty("metadata");
    expect(json).toMatchObject({
      plan: "free",
      balance: 8,
      burst: 10,
      pools: { standard: { limit: 60, burst: 10, remaining: 59 }, write: { limit: 5, burst: null, remaining: 4 } },
      quotas: { seat: { limit: 3, active: 1, peak: 1 } },
    });
    expect(headers["x-ratelimit-remaining"]).toBe("59");
  });
});

test("follows an operator's override at once", async () => {
  const gate = await startGate(shop);
  const { call, id } = await gate.customer();
  await gate.ops(`PATCH /customers/${id}`, { body: { pools: { standard: { limit: 100, burst: 25 } } } });
  expect((await call("GET /v1/account")).json).toMatchObject({ burst: 25, pools: { standard: { remaining: 99 } } });
});

test("shows the calling API key's windows where the contract counts per API key", async () => {
  const gate = await startGate({ ...shop, contract: { extends: "standard", limits: { per: "apiKey" } } });
  const { call, id } = await gate.customer();
  const { secret } = (await gate.ops(`POST /customers/${id}/api-keys`, { body: {} })).json;
  await call("POST /v1/seats");

  expect((await call("GET /v1/account")).json.pools.write.remaining).toBe(4);
  const other = await call("GET /v1/account", { headers: { authorization: `Bearer ${secret}` } });
  expect(other.json.pools.write.remaining).toBe(5);
});

test("has no pools and no burst on a plan without limits, and exists only when asked for", async () => {
  const unlimited = await (await startGate({ builtins: shop.builtins, routes: {} })).customer();
  expect((await unlimited.call("GET /v1/account")).json).toMatchObject({ pools: {}, burst: null });
  const without = await (await startGate({ routes: {} })).customer();
  expect((await without.call("GET /v1/account")).status).toBe(404);
});

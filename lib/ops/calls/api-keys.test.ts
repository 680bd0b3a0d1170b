import { describe, expect, test, vi } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";

const handler = () => ({});
const shop = {
  plans: { free: { pools: { standard: { limit: 100 } } } },
  routes: { "GET /a": { scope: "a", handler }, "GET /b": { scope: "b", handler } },
};

describe.each(DATABASES)("on %s", (database) => {
  async function start() {
    const gate = await startGate(shop, { database });
    const customer = await gate.customer();
    const create = (body) => gate.ops(`POST /customers/${customer.id}/api-keys`, { body });
    const use = ({ secret }, path = "/a") =>
      gate.call(`GET ${path}`, { headers: { authorization: `Bearer ${secret}` } });
    return { ...gate, acme: customer, create, use };
  }

  test("a key has a name, scopes and an expiry, which can be changed, and it stops at that time though cached", async () => {
    const { create, use, ops, clock, acme } = await start();
    const key = (await create({ name: " CI ", scopes: ["a", "a"], expires_at: "2027-01-15T13:00:00Z" })).json;
    expect(key).toMatchObject({ name: "CI", scopes: ["a"], expires_at: "2027-01-15T13:00:00.000Z", status: "active" });
    expect((await use(key, "/b")).status).toBe(403);
    const changed = await ops(`PATCH /api-keys/${key.id}`, { body: { scopes: null } });
    expect(changed.json).toMatchObject({ name: "CI", scopes: null, expires_at: key.expires_at });

    clock.advance(3_599_999);
    expect((await use(key, "/b")).status).toBe(200);
    clock.advance(1);
    const refused = await use(key);
    expect(refused).toMatchObject({ status: 401, json: { detail: "This API key has expired." } });
    const logged = await ops(`GET /requests/${refused.headers["x-request-id"]}`);
    expect(logged.json).toMatchObject({ customer_id: acme.id, api_key_id: key.id });
    expect((await ops(`PATCH /api-keys/${key.id}`, { body: { expires_at: null } })).status).toBe(409);
    const listed = async (active) => (await ops(`GET /customers/${acme.id}/api-keys?active=${active}`)).json.data;
    expect(await listed(false)).toMatchObject([{ id: key.id, status: "expired" }]);
    expect(await listed(true)).toMatchObject([{ id: acme.apiKeyId }]);

    expect((await create({ scopes: ["c"] })).json.detail).toContain('There is no scope "c". Choose from: a, b');
    expect((await create({ expires_at: "2027-01-01" })).json.detail).toContain("Must be in the future");
    expect((await create({ secret: "short" })).json.detail).toContain("at least 16");
  });

  test("rolling makes one like key, and the old one works through the overlap and never past its own expiry", async () => {
    const { create, use, ops, clock } = await start();
    const terms = { name: "CI", scopes: ["a"], expires_at: "2027-01-15T14:00:00.000Z" };
    const old = (await create(terms)).json;
    expect((await use(old)).status).toBe(200);
    const roll = ({ id }, overlap_seconds, key) => ops(`POST /api-keys/${id}/roll`, { key, body: { overlap_seconds } });
    const rolls = await Promise.all([roll(old, 60, "x"), roll(old, 60, "y")]);
    expect(rolls.map(({ status }) => status).sort()).toEqual([201, 409]);
    const fresh = rolls.find(({ status }) => status === 201).json;
    expect(fresh).toMatchObject({ ...terms, rolled_from: old.id });
    const replay = await roll(old, 60, rolls[0].status === 201 ? "x" : "y");
    expect([replay.json.id, replay.json.secret]).toEqual([fresh.id, undefined]);

    const statuses = (...keys) => Promise.all(keys.map(async (key) => (await use(key)).status));
    clock.advance("59s");
    expect(await statuses(old, fresh)).toEqual([200, 200]);
    clock.advance("1s");
    expect(await statuses(old, fresh)).toEqual([401, 200]);

    const third = (await roll(fresh, 86_400)).json;
    const fourth = (await roll(third, 0)).json;
    expect(await statuses(fresh, third, fourth)).toEqual([200, 401, 200]);
    clock.set(terms.expires_at);
    expect(await statuses(fresh, fourth)).toEqual([401, 401]);
    expect((await roll(fourth, 0)).status).toBe(409);
  });

  test("another node forgets only the callers of the customer who changed, and all of them when a plan does", async () => {
    const { acme, customer, ops, shared } = await start();
    const bystander = await customer();
    const other = await startGate(shop, shared);
    const lookups = vi.spyOn(other.runtime.store.read, "findByApiKey");
    async function callBoth() {
      await other.runtime.directory.refresh();
      lookups.mockClear();
      const answers = await Promise.all([acme, bystander].map(({ headers }) => other.call("GET /a", { headers })));
      return { statuses: answers.map(({ status }) => status), lookups: lookups.mock.calls.length };
    }
    expect(await callBoth()).toEqual({ statuses: [200, 200], lookups: 2 });
    await ops(`PATCH /api-keys/${acme.apiKeyId}`, { body: { scopes: ["b"] } });
    expect(await callBoth()).toEqual({ statuses: [403, 200], lookups: 1 });
    await ops(`PATCH /customers/${acme.id}`, { body: { name: "Renamed" } });
    await ops(`DELETE /api-keys/${acme.apiKeyId}`);
    expect(await callBoth()).toEqual({ statuses: [401, 200], lookups: 1 });
    expect((await ops("PUT /plans/shop/free/pools/standard", { body: { limit: 0 } })).status).toBe(200);
    await ops(`PATCH /customers/${acme.id}`, { body: { name: "Again" } });
    expect(await callBoth()).toEqual({ statuses: [401, 429], lookups: 2 });
  });
});

import { describe, expect, test } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";

const shop = {
  plans: {
    free: { grant: 10, pools: { standard: { limit: 5 } }, quotas: { seat: 3 } },
    pro: { pools: { standard: { limit: 50 } }, quotas: { seat: 30 } },
  },
  routes: { "POST /seats": { quota: { seat: 1 }, handler: () => ({ status: 201, body: {} }) } },
};

describe.each(DATABASES)("on %s", (database) => {
  test("a customer is created once per idempotency key, and its secret is shown once", async () => {
    const { ops, call } = await startGate(shop, { database });
    const body = { api: "shop", name: " Acme ", plan: "free", external_id: "acme" };
    const created = await ops("POST /customers", { key: "a", body });
    expect(created).toMatchObject({ status: 201, json: { name: "Acme", balance: 10, quotas: { seat: { limit: 3 } } } });
    const again = await ops("POST /customers", { key: "a", body });
    expect(again).toMatchObject({ status: 201, text: created.text, headers: { "idempotent-replayed": "true" } });
    expect((await ops("POST /customers", { key: "a", body: { ...body, name: "B" } })).status).toBe(422);
    expect((await ops("POST /customers", { body })).status).toBe(409);
    expect((await ops("GET /customers?q=ACM")).json.data).toEqual([created.json]);

    const path = `POST /customers/${created.json.id}/api-keys`;
    const { secret, ...apiKey } = (await ops(path, { key: "b" })).json;
    expect((await ops(path, { key: "b" })).json).toEqual(apiKey);
    const headers = { authorization: `Bearer ${secret}` };
    expect((await call("POST /seats", { headers })).status).toBe(201);
    await ops(`DELETE /api-keys/${apiKey.id}`);
    expect((await call("POST /seats", { headers })).status).toBe(401);
  });

  test("a customer's own limits win over its plan's, at once, until they are removed", async () => {
    const gate = await startGate(shop, { database });
    const { id, call } = await gate.customer();
    const patch = (body) => gate.ops(`PATCH /customers/${id}`, { body });
    await call("POST /seats");

    await patch({ plan: "pro", pools: { standard: { limit: 7 } }, quotas: { seat: { limit: 4, active: 4 } } });
    expect(await call("POST /seats")).toMatchObject({ status: 429, headers: { "x-ratelimit-limit": "7" } });
    const { json } = await patch({ pools: { standard: null }, quotas: { seat: { limit: null, active: 2 } } });
    expect(json).toMatchObject({
      pools: { standard: { limit: 50 } },
      quotas: { seat: { limit: 30, active: 2, peak: 4 } },
    });

    expect((await patch({ pools: { nope: { limit: 1 } } })).json.fields[0].field).toBe("pools.nope");
    expect((await patch({ plan: "constructor" })).json.detail).toContain("free, pro");
    await patch({ disabled: true });
    expect((await call("POST /seats")).status).toBe(401);
  });
});

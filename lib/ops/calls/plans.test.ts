import { describe, expect, test } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";

const shop = {
  plans: {
    free: { pools: { standard: { limit: 10, burst: 20 } }, quotas: { seat: 1 } },
    pro: { pools: { standard: { limit: 100 } }, quotas: { seat: 5 } },
  },
  routes: { "GET /": { handler: () => ({}) }, "POST /seats": { quota: { seat: 1 }, handler: () => ({}) } },
};
const POOL = "/plans/shop/free/pools/standard";

describe.each(DATABASES)("on %s", (database) => {
  test("an edit wins over the config from the next call on, until it is reset", async () => {
    const { ops, customer } = await startGate(shop, { database });
    const { call } = await customer();
    const limitSeen = async () => (await call("GET /")).headers["x-ratelimit-limit"];
    expect(await limitSeen()).toBe("10");

    await ops(`PUT ${POOL}`, { body: { limit: 30 } });
    await ops("PUT /plans/shop/free/quotas/seat", { body: { limit: 0 } });
    expect(await limitSeen()).toBe("30");
    expect((await call("POST /seats")).json.code).toBe("quota_exceeded");
    expect((await ops("GET /plans")).json.data).toMatchObject([
      {
        name: "free",
        customers: 1,
        pools: { standard: { limit: 30, burst: 20, config: { limit: 10 }, edited: true } },
      },
      { name: "pro", customers: 0, pools: { standard: { limit: 100, edited: false } } },
    ]);
    expect((await ops(`PUT ${POOL}`, { body: { limit: 30, burst: null } })).json.pools.standard.burst).toBeNull();

    await ops(`DELETE ${POOL}`);
    await ops("DELETE /plans/shop/free/quotas/seat");
    expect(await limitSeen()).toBe("10");
    expect((await call("POST /seats")).status).toBe(200);
    expect((await ops("GET /audit?target=shop/free/pools/standard")).json.data.at(-1)).toMatchObject({
      before: { limit: 10, burst: 20 },
      after: { limit: 30, burst: 20 },
    });
    for (const path of ["nope/free/pools/standard", "shop/constructor/pools/standard", "shop/free/quotas/standard"]) {
      expect((await ops(`PUT /plans/${path}`, { body: { limit: 1 } })).status).toBe(404);
    }
  });

  test("of two operators who edit the same version, one is told of the other", async () => {
    const gate = await startGate(shop, { database });
    const other = database === "postgres" ? await startGate(shop, gate.shared) : gate;
    const { version } = (await gate.ops("GET /plans?limit=1")).json.data[0].pools.standard;
    const answers = await Promise.all(
      [gate, other].map(({ ops }, i) => ops(`PUT ${POOL}`, { body: { limit: 50 + i, if_version: version } })),
    );
    const [saved, refused] = answers.sort((a, b) => a.status - b.status);
    expect(refused).toMatchObject({ status: 409, json: { code: "concurrent_update" } });
    expect(refused.json.detail).toContain(`to ${saved.json.pools.standard.limit} `);
    expect((await gate.ops(`DELETE ${POOL}?if_version=${version}`)).status).toBe(409);
  });

  test("a preview counts what a limit would have refused in the last day, of those whom it governs", async () => {
    const { ops, customer, clock } = await startGate(shop, { database });
    const [busy, quiet, special] = [await customer({ name: "Busy" }), await customer(), await customer()];
    const pro = await customer({ plan: "pro" });
    await ops(`PATCH /customers/${special.id}`, { body: { pools: { standard: { limit: 99 } } } });
    const send = ({ call }, length) => Promise.all(Array.from({ length }, () => call("GET /")));
    await send(busy, 9);
    clock.advance("25h");
    await Promise.all([send(busy, 12), send(quiet, 4), send(special, 9), send(pro, 9)]);
    clock.advance("2m");
    await send(busy, 5);

    expect((await ops(`GET ${POOL}/preview?limit=4`)).json).toEqual({
      calls: 21,
      refused: 2,
      would_refuse: 9,
      unlogged: 0,
      shortened_to: null,
      customers_affected: 1,
      customers: [{ id: busy.id, name: "Busy", calls: 17, would_refuse: 9 }],
    });
    expect((await ops(`GET ${POOL}/preview?limit=12`)).json.would_refuse).toBe(0);
  });
});

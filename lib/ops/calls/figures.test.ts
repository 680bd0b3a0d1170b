import { describe, expect, test } from "vitest";
import { startDesk } from "../../testing/desk.ts";
import { DATABASES } from "../../testing/gate.ts";

describe.each(DATABASES)("on %s, a figure equals the rows that it links to", (database) => {
  test("failures, and calls that matched no route", async () => {
    const { acme, call, order, get, ids } = await startDesk(database, { mount: "/shop" });
    for (const act of [201, 400, 500, 500, 503, "drop"]) await order(undefined, { act });
    await Promise.all([acme.call("GET /nowhere"), call("GET /shop/nowhere"), call("GET /api/nothing")]);

    const { failed, routes } = await get("/traffic");
    expect(failed).toMatchObject({ executed: 3, error: 1 });
    expect(await ids("/requests?status=5xx")).toHaveLength(4);
    expect(await ids("/requests?status=2XX,%20400&outcome=executed")).toHaveLength(2);
    expect((await get("/requests?status=5x")).detail).toContain("a class such as 5xx");
    expect(routes.map(({ calls }) => calls)).toEqual([6, 2, 1]);
    for (const { api, route, calls } of routes) {
      expect(await ids(`/requests?api=${api ?? "(none)"}&route=${encodeURIComponent(route ?? "(none)")}`)).toHaveLength(
        calls,
      );
    }
  });

  test("a customer's calls and spending", async () => {
    const { acme, customer, order, get, ids, ops, lookUp, clock } = await startDesk(database);
    await (await customer({ balance: 10 })).call("POST /orders");
    const refunded = await order("a");
    clock.advance("10m");
    for (const act of [201, 201, 400, 500]) await order(undefined, { act });
    await ops(`POST /customers/${acme.id}/credits`, { body: { amount: 50 } });
    await ops(`POST /operations/${(await lookUp(refunded)).operation_id}/refund`, { body: {} });

    const activity = await get(`/customers/${acme.id}/activity`);
    expect(activity).toMatchObject({ succeeded: 3, refused: 1, failed: 1, spent: 10_050 - (await acme.row()).balance });
    expect(activity.points.filter(({ succeeded }) => succeeded)).toMatchObject([
      { succeeded: 1, spent: 2 },
      { succeeded: 2, spent: 2 },
    ]);
    expect(await ids(`/requests?customer=${acme.id}&status=2xx,3xx`)).toHaveLength(3);
    expect(await ids(`/requests?customer=${acme.id}&status=4xx,5xx`)).toHaveLength(2);
    expect(await ids(`/requests?customer=${acme.id}&status=201,5xx`)).toHaveLength(4);
  });

  test("a pool's refusals, an hour after they happened", async () => {
    const { acme, get, ids, clock } = await startDesk(database);
    for (let i = 0; i < 5; i++) await acme.call("POST /scarce");
    clock.advance("1h");
    expect((await get("/usage")).data).toEqual([]);
    const { data } = await get("/usage?since=2027-01-15&summed=true");
    expect(data).toMatchObject([{ pool: "scarce", used: 0, window_refusals: 0, burst_refusals: 3 }]);
    expect(await ids("/requests?pool=scarce&outcome=rate_limited")).toHaveLength(3);
  });
});

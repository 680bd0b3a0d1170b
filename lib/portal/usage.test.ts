import { describe, expect, test, vi } from "vitest";
import { DATABASES } from "../testing/gate.ts";
import { times } from "../testing/http.ts";
import { startPortal } from "./testing/fixtures.ts";

describe.each(DATABASES)("on %s", (database) => {
  test("usage by day agrees with the statements, across a month's end, however often and in whatever parts it is read", async () => {
    const { customer, signIn, clock, runtime, ops } = await startPortal({ database });
    const acme = await customer();
    const order = () => acme.call("POST /orders", { body: {} });
    const transcribe = (model, seconds) => acme.call("POST /transcripts", { body: { model, seconds } });
    clock.set("2027-01-31T23:59:59.999Z");
    await Promise.all([times(5, order), transcribe("small", 8), (await customer()).call("POST /orders")]);
    clock.advance(1);
    await Promise.all([order(), transcribe("small", 4), transcribe("large", 40)]);
    await ops(`POST /customers/${acme.id}/credits`, { body: { amount: 50 } });

    const { sumCharges } = runtime.store.scan;
    const reads = vi
      .spyOn(runtime.store.scan, "sumCharges")
      .mockImplementation((args) => sumCharges({ ...args, reach: 2 }));
    const usage = async (query = "") => (await acme.call(`GET /v1/usage${query}`)).json;
    const [first, ...others] = await times(3, () => usage());
    expect(others).toEqual([first, first]);
    expect(first).toMatchObject({ from: "2027-01-03", to: "2027-02-01", calls: 9, charged: 25 });
    expect(first.data).toHaveLength(30);
    const line = (label, quantity, cost) => ({ route: "POST /transcripts", label, name: "seconds", quantity, cost });
    expect(first.usage).toEqual([line("large", 40, "10"), line("small", 12, "3")]);

    const session = await signIn(acme);
    for (const day of first.data.slice(-2)) {
      const [{ calls, charged, routes, usage }] = (await session(`GET /statements?month=${day.day.slice(0, 7)}`)).json
        .data;
      expect(day).toEqual({
        day: day.day,
        calls,
        charged,
        usage,
        routes: routes.map(({ refunded, ...route }) => route),
      });
    }

    await order();
    reads.mockClear();
    expect(await usage("?from=2027-02-01")).toMatchObject({ calls: 4, charged: 15, data: [{ day: "2027-02-01" }] });
    expect(reads).toHaveBeenCalledTimes(1);
    expect((await session("GET /usage")).json).toEqual(await usage());
    for (const query of ["?from=2027-02-02", "?from=2025-01-01", "?to=2027-02-30", "?to=0001-01-01"]) {
      expect((await acme.call(`GET /v1/usage${query}`)).status, query).toBe(400);
    }
  });
});

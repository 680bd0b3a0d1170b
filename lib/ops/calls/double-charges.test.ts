import { describe, expect, test } from "vitest";
import { DAY, MINUTE } from "../../base/util/time.ts";
import { idOf, startDesk } from "../../testing/desk.ts";
import { DATABASES } from "../../testing/gate.ts";

/** Three double charges among charges that only look alike. Returns them as the list should, newest first. */
async function charge({ order, customer, clock, tick }) {
  const other = await customer({ balance: 10 });
  const pairs = [];
  const pair = (reason, previous, repeat) => pairs.unshift(`${reason} ${idOf(previous)} ${idOf(repeat)}`);

  const expiring = await order("old", { n: 1 });
  const first = await order("a", { n: 2 });
  await order("a", { n: 2 });
  await other.call("POST /orders", { key: "b", body: { n: 2 } });
  clock.advance("9m");
  pair("different_keys", first, await order("b", { n: 2 }));
  clock.advance("11m");
  await order("c", { n: 2 });
  pair("no_key", await order(undefined, { n: 3 }), await order(undefined, { n: 3 }));
  clock.advance("3d");
  await tick();
  await order("a", { n: 4 });
  pair("same_key", expiring, await order("old", { n: 1 }));
  return { pairs, other };
}

describe.each(DATABASES)("on %s", (database) => {
  test("a charge that repeats another is listed with it, and shows its refund", async () => {
    const desk = await startDesk(database);
    const { get, ops, acme } = desk;
    const { pairs, other } = await charge(desk);
    const listed = async (query) =>
      (await get(`/double-charges?${query}`)).data.map(
        (row) => `${row.reason} ${row.previous.request_id} ${row.request_id}`,
      );

    expect(await listed("")).toEqual(pairs);
    expect(await listed(`customer=${acme.id}&since=2027-01-15T12:05Z`)).toEqual(pairs);
    expect(await listed(`customer=${other.id}`)).toEqual([]);
    expect(await listed("within_minutes=1")).toEqual(pairs.slice(0, 2));
    const page = await get("/double-charges?limit=1");
    expect(await listed(`cursor=${page.next_cursor}`)).toEqual(pairs.slice(1));

    await ops(`POST /operations/${page.data[0].operation_id}/refund`, { body: { note: "Charged twice" } });
    const refunded = { charged: 2, refunded: 2, customer_name: "Acme", previous: { refunded: 0 } };
    expect((await get("/double-charges")).data).toMatchObject([refunded, {}, {}]);
  });

  test("a call that cost a fraction is listed with its exact cost, and one that used nothing is not", async () => {
    const used = [0, 3, 0, 3];
    const meter = { rates: { pages: 0.1 }, estimate: { pages: 5 } };
    const routes = { "POST /orders": { meter, handler: () => ({ body: {}, usage: { pages: used.shift() } }) } };
    const { order, get, lookUp } = await startDesk(database, { routes });
    const [free, first, , second] = [await order(), await order(), await order(), await order()];
    expect((await get("/double-charges")).data).toMatchObject([
      { request_id: idOf(second), charged: 0, cost: "0.3", previous: { request_id: idOf(first) } },
    ]);
    expect((await lookUp(free)).explanation_parts.money).toMatch(/^Nothing was charged/);
  });

  test("a pair is found when its charges fall on different pages", async () => {
    const desk = await startDesk(database);
    const { pairs } = await charge(desk);
    const search = { withinMs: 10 * MINUTE, keyTtlMs: DAY, reach: 1, compared: 100, limit: 9 };
    const found = [];
    for (let before; before !== null; ) {
      const { rows, stoppedAt } = await desk.runtime.store.report.listDoubleCharges({ ...search, before });
      found.push(...rows.map((row) => `${row.reason} ${row.previous.requestId} ${row.requestId}`));
      before = stoppedAt;
    }
    expect(found).toEqual(pairs);
  });
});

import { expect, test } from "vitest";
import { idOf, startDesk } from "../../testing/desk.ts";
import { DATABASES } from "../../testing/gate.ts";

test.each(DATABASES)("conflicts are grouped by customer, route and field, on %s", async (database) => {
  const { order, acme, customer, get, clock } = await startDesk(database);
  const other = await customer({ name: "Other", balance: 2 });
  for (const at of [1, 2]) await other.call("POST /orders", { key: "k", body: { at } });
  clock.advance("1m");
  for (const key of ["a", "b"]) await order(key, { at: 0, items: [0, 0] });
  await order("a", { at: 1, items: [1, 1] });
  await order("a", { at: 2, items: [0, 0] });
  const latest = await order("b", { at: 3, items: [0, 1] });

  const example = { path: "body.at", before: 0, after: 3 };
  expect(await get("/conflicts")).toMatchObject({
    conflicts: 4,
    searched_back_to: null,
    data: [
      { customer_id: acme.id, route: "POST /orders", field: "body.at", conflicts: 3, keys: 2, example },
      { field: "body.items.*", conflicts: 2, request_id: idOf(latest) },
      { customer_name: "Other", field: "body.at", conflicts: 1 },
    ],
  });
  expect((await get(`/conflicts?customer=${other.id}`)).data).toHaveLength(1);
  expect(await get("/conflicts?since=2027-01-15T12:01Z&limit=1")).toMatchObject({ conflicts: 3, has_more: true });
});

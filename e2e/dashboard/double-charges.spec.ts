import { expect, expectAccessible, rowsOf, test } from "./fixtures.ts";

test.use({ role: "support" });

test("support refunds a request that was charged again under a new key", async ({ page, server, customer }) => {
  const send = (key, item) => customer.call("POST /api/shop/v1/orders", { key, body: { item } });
  await send("a", "lamp");
  await send("b", "desk");
  const repeat = await send("c", "lamp");

  await page.goto(`/dashboard/double-charges?customer=${customer.id}`);
  const rows = rowsOf(page, "Likely double charges");
  await expect(rows).toHaveText([/Under a new key.*2 credits/]);
  await expectAccessible(page);

  await rows.getByRole("button", { name: "Refund" }).click();
  await page.getByRole("button", { name: "Refund 2 credits" }).click();
  await expect(rows).toContainText("Refunded");
  expect((await server.ops(`GET /customers/${customer.id}/ledger`)).json.data[0]).toMatchObject({
    kind: "refund",
    amount: 2,
    request_id: repeat.headers["x-request-id"],
    note: expect.stringContaining("Charged twice"),
  });
});

import { expect, expectAccessible, rowsOf, test } from "./fixtures.ts";

test.use({ role: "support" });

test("conflicts are grouped by field, and one opens side by side from a link", async ({ page, customer }) => {
  const send = (key, body) => customer.call("POST /api/shop/v1/orders", { key, body: { item: "lamp", ...body } });
  for (const key of ["a", "b"]) await send(key, { sent_at: 1, city: "Oslo" });
  await send("a", { sent_at: 2, city: "Oslo" });
  await send("b", { sent_at: 3, city: "Oslo\u200b" });

  await page.goto(`/dashboard/conflicts?customer=${customer.id}`);
  const groups = rowsOf(page, "Conflicts by field");
  await expect(groups).toHaveText([/POST \/v1\/ordersbody\.sent_at1 to 322/, /body\.city.*U\+200B/]);
  await expectAccessible(page);

  await groups.last().getByText("body.city").click();
  await expect(page).toHaveURL(/open=req_/);
  await page.reload();
  const fields = page.getByRole("dialog").getByRole("rowheader");
  await expect(fields).toHaveText(["method", "path", "body.item", "body.sent_at, changed", "body.city, changed"]);
  await expectAccessible(page);

  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Each conflict" }).click();
  await expect(rowsOf(page, "Conflicts")).toHaveCount(2);
});

import { readFileSync } from "node:fs";
import { expect, expectAccessible, rowsOf, test } from "./fixtures.ts";

test("a customer's statement shows its routes and peaks, and exports as CSV", async ({ page, customer }) => {
  for (const route of ["orders", "orders", "exports", "seats"])
    await customer.call(`POST /api/shop/v1/${route}`, { body: {} });
  await page.goto("/dashboard/billing");
  await page.getByRole("searchbox", { name: "Name, ID or external ID" }).fill(customer.name);
  await expect(rowsOf(page, "Statements")).toHaveCount(1);
  await expect(rowsOf(page, "Statements")).toContainText("9 credits");
  await expectAccessible(page);

  await rowsOf(page, "Statements").press("Enter");
  await expect(page).toHaveURL(/open=/);
  await page.reload();
  const panel = page.getByRole("dialog");
  await expect(rowsOf(panel, "Routes")).toContainText(["POST /v1/exports", "POST /v1/orders"]);
  await expect(panel).toContainText("Seat peak1");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    panel.getByRole("button", { name: "Export CSV" }).click(),
  ]);
  const lines = readFileSync(await download.path(), "utf8")
    .trim()
    .split("\r\n");
  expect(lines.slice(1).map((line) => line.split(",").slice(5, 10).join())).toEqual([
    "POST /v1/exports,1,5,0,1",
    "POST /v1/orders,2,4,0,",
  ]);

  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Previous month" }).click();
  await expect(page.getByText("No customer matches")).toBeVisible();
});

import { newId } from "../../lib/base/util/ids.ts";
import { DAY } from "../../lib/base/util/time.ts";
import { expect, expectAccessible, test, unique } from "./fixtures.ts";

async function searchFor(page, text, shortcut = "/") {
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await page.keyboard.press(shortcut);
  await page.getByRole("combobox", { name: "Search" }).fill(text);
}

test("pasting an error and pressing Enter opens its request", async ({ page, customer }) => {
  const key = unique("order");
  await customer.call("POST /api/shop/v1/orders", { key, body: { item: "lamp" } });
  const refused = await customer.call("POST /api/shop/v1/orders", { key, body: { item: "desk" } });

  await page.goto("/dashboard");
  await searchFor(page, refused.text);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`/dashboard/requests/${refused.json.request_id}`);

  await searchFor(page, ` "${key}" `, "Control+k");
  await page.getByRole("option", { name: key }).click();
  await expect(page).toHaveURL(/idempotency-keys\/op_/);
});

test("a customer and a page are found by name", async ({ page, customer }) => {
  await page.goto("/dashboard");
  await searchFor(page, customer.name.toUpperCase());
  await expect(page.getByRole("option", { name: customer.name })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`/dashboard/customers/${customer.id}`);

  await searchFor(page, "rate lim");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL("/dashboard/rate-limits");
});

test("an ID past retention is said to be so", async ({ page }) => {
  await page.goto("/dashboard");
  await searchFor(page, newId("req", Date.now() - 90 * DAY));
  await expect(page.getByRole("dialog").getByRole("status")).toContainText("past the request log's retention");
  await page.getByRole("combobox", { name: "Search" }).fill("nothing has this name");
  await expect(page.getByText("Nothing has that ID")).toBeVisible();
});

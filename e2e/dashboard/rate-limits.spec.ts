import { connect } from "node:net";
import { expect, expectAccessible, rowsOf, test } from "./fixtures.ts";

test("a customer's pools show against their limits, now and by minute", async ({ page, customer }) => {
  for (const _ of [1, 2, 3, 4, 5]) await customer.call("POST /api/shop/v1/exports");
  await page.goto("/dashboard/rate-limits");
  await page.getByRole("button", { name: "Filter by Customer" }).click();
  await page.getByRole("combobox", { name: "Customer" }).fill(customer.name);
  await page.getByRole("option", { name: customer.name }).click();
  await expect(page).toHaveURL(`/dashboard/rate-limits?customer=${customer.id}`);

  const rows = rowsOf(page, "Usage");
  await expect(rows).toContainText([/expensive2 \/ 22 \/ min30/, "0 / 600", "0 / 600"]);
  await expect(page.getByText("By the window's limit 3")).toBeVisible();
  await expectAccessible(page);

  await page.keyboard.press("j");
  await expect(rows.first()).toBeFocused();
  await expect(page.getByText("paused while you read")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/open=/);
  await page.reload();
  await expect(page.getByRole("dialog", { name: "Pool usage" })).toContainText("Limit 2");
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "By minute" }).click();
  await expect(rows.first()).toContainText(customer.apiKeyId.slice(-8));
});

test("a customer's share of the node shows what it holds and what it was refused", async ({
  page,
  server,
  customer,
}) => {
  const head = `POST /api/shop/v1/orders HTTP/1.1\r\nHost: a\r\nX-API-Key: ${customer.secret}\r\nContent-Length: ${10 * 2 ** 20}\r\n\r\n`;
  const uploads = Array.from({ length: 12 }, () =>
    connect(new URL(server.url).port, "127.0.0.1").on("error", () => {}),
  );
  try {
    for (const upload of uploads) upload.write(head + " ".repeat(100_000));
    await page.goto(`/dashboard/rate-limits?customer=${customer.id}`);
    const cells = rowsOf(page, "Shares").getByRole("cell");
    await expect(cells).toHaveText([customer.name, /^11 \//, /^110 \/ 115 MB/, /^0 \//, /^0 \//, "0", /./, "1"], {
      timeout: 15_000,
    });
    await expectAccessible(page);
  } finally {
    for (const upload of uploads) upload.destroy();
  }
});

test("a time range is chosen in local time, and kept in the URL as UTC", async ({ page }) => {
  await page.goto("/dashboard/rate-limits?view=minutes");
  await page.getByRole("button", { name: "Filter by Time" }).click();
  await page.getByLabel("From").fill("2020-01-15T10:00");
  await page.getByLabel("To", { exact: true }).fill("2020-01-15T11:00");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page).toHaveURL(/since=2020-01-15T09:00:00.000Z&until=2020-01-15T10:00:00.000Z/);
  await expect(page.getByText("No usage in this period")).toBeVisible();

  await page.getByRole("button", { name: "Filter by Time" }).click();
  await page.keyboard.press("Home");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL("/dashboard/rate-limits?view=minutes&since=15m");
});

import { expect, expectAccessible, rowsOf, test } from "./fixtures.ts";

test("a new install shows the next step, and then figures that lead to their rows", async ({ page, launch }) => {
  const server = await launch();
  await page.goto(`${server.url}/dashboard`);
  await expect(page.getByRole("link", { name: "Open the playground" })).toBeVisible();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await expect(page.getByText("SQLite · counters in process")).toBeVisible();
  await expectAccessible(page);

  const { call } = await server.customer({ api: "shop", plan: "free" });
  for (const _ of [1, 2, 3, 4]) await call("POST /api/shop/v1/orders", { key: "a", body: {} });
  for (const _ of [1, 2, 3]) await call("POST /api/shop/v1/exports");
  await call("POST /api/shop/v1/stalls", { key: "b" });
  await call("POST /api/shop/v1/reports", { body: { fail: true } });
  await expect
    .poll(async () => (await server.ops("GET /attention")).json)
    .toMatchObject({ held_keys: 1, failed_jobs: 1 });

  await page.emulateMedia({ colorScheme: "dark" });
  await page.reload();
  await expect(page.getByRole("link", { name: /^Charges avoided 6 credits/ })).toBeVisible();
  await expect(page.getByRole("region", { name: "Get started" })).toHaveCount(0);
  await expect(page.getByRole("region", { name: "Needs attention" }).getByRole("link")).toContainText([
    "1 held idempotency key",
    "1 failed job",
    "1 customer at a rate limit",
  ]);
  await expectAccessible(page);

  const rowsBehind = { "Replays 3": 3, "Rate limited 1 ": 1, "1 held": 1, "1 failed job": 1, "1 customer at": 1 };
  for (const [name, rows] of Object.entries(rowsBehind)) {
    await page.getByRole("link", { name: new RegExp(`^${name}`) }).click();
    await expect(page.getByRole("heading", { name: "Overview" })).toHaveCount(0);
    await expect(rowsOf(page, "")).toHaveCount(rows);
    await page.goBack();
  }
});

test("a store or a Redis that is down is announced", async ({ page }) => {
  const json = { ok: false, reason: "The store cannot be reached.", store: "postgres", counters: "fallback" };
  await page.route("**/api/ops/health", (route) => route.fulfill({ json }));
  await page.goto("/dashboard");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(json.reason);
  await expect(page.getByText("Redis is out of reach")).toBeVisible();
});

test("on a phone, the menu leads to each page and none is wider than the screen", async ({ page, customer }) => {
  await customer.call("POST /api/shop/v1/orders", { key: "phone", body: {} });
  await page.setViewportSize({ width: 375, height: 740 });
  await page.goto("/dashboard/team");
  for (const name of ["Overview", "Requests", "Rate limits", "Customers", "Plans", "Playground"]) {
    await page.getByRole("button", { name: "Menu" }).click();
    await page.getByRole("dialog").getByRole("link", { name }).click();
    await expect(page.getByRole("heading", { name, level: 1 })).toBeVisible();
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(375);
  }
});

import { readFileSync } from "node:fs";
import { expect, expectAccessible, rowsOf, test, unique } from "./fixtures.ts";

const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

test("an operator creates a customer, hands it an API key, and revokes that", async ({ page, server }) => {
  const name = unique("<b>Globex</b>");
  const dialog = page.getByRole("dialog");
  await page.goto("/dashboard/customers");
  await press(page, "New customer");
  await dialog.getByLabel("Name").fill(name);
  await dialog.getByLabel("Plan").selectOption("pro");
  await expectAccessible(page);
  await press(dialog, "Create customer");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);

  await press(page, "New API key");
  await press(dialog, "Create API key");
  const secret = await dialog.getByTestId("secret").locator("pre").innerText();
  await press(dialog, "Done");
  const call = () => server.as(secret)("GET /api/shop/v1/orders");
  await expect(rowsOf(page, "API keys")).toContainText("Never");
  expect((await call()).headers["x-ratelimit-limit"]).toBe("6000");

  await page.reload();
  await expect(rowsOf(page, "API keys")).toContainText(secret.slice(-4));
  await expect(rowsOf(page, "API keys")).not.toContainText("Never");
  await expect(page.locator("body")).not.toContainText(secret);
  await press(page, "Revoke");
  await press(dialog, "Revoke API key");
  await expect(rowsOf(page, "API keys")).toContainText("Revoked");
  expect((await call()).status).toBe(401);

  await page.goto("/dashboard/customers");
  await page
    .getByRole("searchbox", { name: "Name, ID or external ID" })
    .pressSequentially(name.slice(-8).toUpperCase());
  await expect(rowsOf(page, "Customers")).toContainText([name]);
  await expect(rowsOf(page, "Customers")).toHaveCount(1);
  await expect(page).toHaveURL(/q=/);
  await expectAccessible(page);
});

test("an operator changes a customer's plan, own limits and standing", async ({ page, customer }) => {
  const dialog = page.getByRole("dialog");
  async function save(button, fill) {
    await press(page, button);
    await fill();
    await press(dialog, "Save");
    await expect(dialog).toBeHidden();
  }
  await customer.call("POST /api/shop/v1/seats", { body: {} });
  await page.goto(`/dashboard/customers/${customer.id}`);
  await save("Edit", () => dialog.getByLabel("Plan").selectOption("pro"));
  await expect(page.getByRole("region", { name: "Quotas" })).toContainText("1 of 50");
  await save("Change the write pool", () => dialog.getByLabel("Limit").fill("7"));
  await save("Change the seat quota", () => dialog.getByLabel("In use").fill("4"));
  await expect(page.getByRole("region", { name: "Quotas" })).toContainText("This month's peak: 4");
  const account = await customer.account();
  expect(account).toMatchObject({ plan: "pro", quotas: { seat: { active: 4, limit: 50 } } });
  expect(account.overrides).toEqual({ pools: { write: { limit: 7 } }, quotas: {} });
  await expectAccessible(page);

  await press(page, "Go back to the plan's write pool");
  await expect(page.getByText("Own limits")).toBeHidden();
  await press(page, "Disable");
  await press(dialog, "Disable customer");
  await expect(page.getByText("Every call by this customer is refused")).toBeVisible();
  expect((await customer.call("GET /api/shop/v1/orders")).status).toBe(401);
  await press(page, "Enable");
  await expect.poll(async () => (await customer.call("GET /api/shop/v1/orders")).status).toBe(200);
});

test("an operator grants credit, takes some back, and exports the ledger", async ({ page, customer }) => {
  const dialog = page.getByRole("dialog");
  await page.goto(`/dashboard/customers/${customer.id}`);
  await press(page, "Grant credit");
  await dialog.getByLabel("Amount").fill("12,5");
  await press(dialog, "Grant credit");
  await expect(dialog.getByRole("alert")).toContainText("in steps of 1 credit");
  await dialog.getByLabel("Amount").fill("1,000");
  await dialog.getByLabel("Note").fill("=Invoice 7");
  await press(dialog, "Grant credit");
  await expect(rowsOf(page, "Ledger").first()).toContainText("+1,000 credits");

  await press(page, "Take back credit");
  await dialog.getByLabel("Amount").fill("50");
  await press(dialog, "Take back credit");
  await expect(rowsOf(page, "Ledger")).toHaveCount(3);
  expect((await customer.account()).balance).toBe(1050);

  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export CSV")]);
  expect(readFileSync(await download.path(), "utf8")).toContain(",grant,1000,,,,,'=Invoice 7,");
});

test.describe("support", () => {
  test.use({ role: "support" });

  test("refunds a charge from the ledger, and is offered no other change", async ({ page, customer }) => {
    await customer.call("POST /api/shop/v1/exports", { body: {} });
    await page.goto(`/dashboard/customers/${customer.id}`);
    await press(page, "Refund");
    await press(page.getByRole("dialog"), "Refund 5 credits");
    await expect(rowsOf(page, "Ledger")).toContainText(["+5 credits", "Refunded", "+100 credits"]);
    expect((await customer.account()).balance).toBe(100);
    const changes = /^(Edit|Disable|Revoke|Refund|New API key|Grant credit|Change the .*)$/;
    await expect(page.getByRole("button", { name: changes })).toHaveCount(0);
  });
});

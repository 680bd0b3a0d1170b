import { fileURLToPath } from "node:url";
import { expect, expectAccessible, rowsOf, test } from "./fixtures.ts";

test.use({ config: fileURLToPath(new URL("credit.config.mjs", import.meta.url)) });

const press = (within, name) => within.getByRole("button", { name, exact: true }).first().click();
const buy = (customer, price) => customer.call("POST /api/shop/v1/reports", { body: { price } });

/** Opens a dialog by its button, fills it by its labels, and sends it. */
async function send(page, button, values, action = button) {
  const dialog = page.getByRole("dialog");
  await press(page, button);
  for (const [label, value] of Object.entries(values)) await dialog.getByLabel(label).fill(value);
  await press(dialog, action);
  return dialog;
}

test("an operator grants a pack that expires, refunds part of a charge, and reverses the pack", async ({
  page,
  customer,
}) => {
  await page.goto(`/dashboard/customers/${customer.id}`);
  const pack = { Amount: "100", "Expires on": "2999-03-01", Reference: "pay_7" };
  await expect(await send(page, "Grant credit", pack)).toBeHidden();
  const again = await send(page, "Grant credit", pack);
  await expect(again.getByRole("alert")).toContainText("nothing was changed");
  await press(again, "Cancel");

  await buy(customer, 1250);
  await page.reload();
  await expect(page.getByRole("list", { name: "Expiring credit" })).toHaveText("Mar 1, 2999, 00:00 UTC87.50 EUR");
  await expect(await send(page, "Refund", { Amount: "2.5" }, "Refund 2.50 EUR")).toBeHidden();
  await expect(await send(page, "Reverse", { Note: "Chargeback" }, "Reverse grant")).toBeHidden();
  await expect(rowsOf(page, "Ledger")).toContainText([
    /Grant reversed.*Chargeback.*-100\.00 EUR.*-10\.00 EUR/,
    /Refund.*\+2\.50 EUR.*90\.00 EUR/,
    /Charge.*2\.50 EUR refunded.*-12\.50 EUR.*87\.50 EUR/,
    /Grant.*pay_7.*\+100\.00 EUR.*100\.00 EUR.*Reversed/,
  ]);
  await expectAccessible(page);
});

test("a customer's page shows its spend against its limit, and Billing what is due", async ({ page, server }) => {
  const customer = await server.customer({ api: "shop", plan: "team", name: "Due Ltd" });
  await buy(customer, 6200);
  await page.goto(`/dashboard/customers/${customer.id}`);
  const credit = page.getByRole("region", { name: "Credit" });
  await expect(credit).toContainText("62.00 EUR spent this month · 138.00 EUR left");
  await expect(rowsOf(page, "Ledger").last()).toContainText("Allowance");

  await expect(await send(page, "Change the spend limit", { Limit: "62" }, "Save")).toBeHidden();
  await expect(page.getByText("The spend limit is reached: 62.00 EUR of 62.00 EUR.")).toBeVisible();
  expect((await buy(customer, 1)).json.code).toBe("spend_limit_reached");
  await press(page, "Go back to the plan's spend limit");
  await expect(credit).toContainText("138.00 EUR left");

  await page.getByRole("link", { name: "Due for this month" }).click();
  await expect(page.getByRole("dialog")).toContainText("Due12.00 EUR");
});

test("an operator corrects a quota's peak, and a customer's details", async ({ page, customer }) => {
  await page.goto(`/dashboard/customers/${customer.id}`);
  const correct = (values) => send(page, "Change the seat quota", values, "Save");
  await expect(await correct({ "In use": "120" })).toBeHidden();
  await expect(await correct({ "In use": "12", "This month's peak": "12" })).toBeHidden();
  await expect(page.getByRole("region", { name: "Quotas" })).toContainText("This month's peak: 12");

  const details = { Email: "ap@acme.example", "External ID": customer.name, Metadata: '{ "crm": "4711" }' };
  await expect(await send(page, "Edit", details, "Save")).toBeHidden();
  await expect(page.getByRole("region", { name: "Details" })).toContainText(/ap@acme\.example.*crm4711/);
  expect((await customer.account()).quotas.seat).toMatchObject({ active: 12, peak: 12 });
});

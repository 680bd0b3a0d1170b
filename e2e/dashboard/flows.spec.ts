import { expect, logged, rowsOf, test } from "./fixtures.ts";

// The everyday jobs, while someone else changes things. They run on one node with SQLite, and on two with PostgreSQL.

const ORDERS = "POST /api/shop/v1/orders";
const button = (within, name) => within.getByRole("button", { name, exact: true });

/** Lets the page's next refresh come now. */
const refresh = (page) => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));

test("support answers a conflict from a long email, and refunds the first call", async ({ page, server, customer }) => {
  const first = await customer.call(ORDERS, { key: "inv-7", body: { at: 1 } });
  const conflict = await customer.call(ORDERS, { key: "inv-7", body: { at: 2 } });
  const id = await logged(server, conflict);
  await page.goto("/dashboard/requests");
  await expect(page.getByTitle(id)).toBeVisible();
  await page.keyboard.press("/");
  await page.getByRole("combobox").fill(`${"We wrote to you about this before. ".repeat(300)}${conflict.text}`);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`/dashboard/requests/${id}`);

  await button(page, "Copy as reply").click();
  const reply = await page.evaluate(() => navigator.clipboard.readText());
  expect(reply).toContain(`the first call was charged 2 credits once, on request ${first.headers["x-request-id"]}`);
  expect(reply).toContain("do not give it a new idempotency key");
  await button(page, "Refund").click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Refund/ })
    .click();
  await expect(page.getByRole("region", { name: "What happened" })).toContainText("That was refunded");
  expect(await customer.account()).toMatchObject({ balance: 100 });
});

test("held keys are selected and resolved, and a key that someone else resolved says so", async ({
  page,
  server,
  customer,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  for (const key of ["a", "b", "c"]) await customer.call("POST /api/shop/v1/stalls", { key });
  const list = `/dashboard/idempotency-keys?customer=${customer.id}&state=held`;
  await page.goto(list);
  const rows = rowsOf(page, "Idempotency keys");
  await expect(rows).toHaveCount(3);
  await rows.first().getByRole("checkbox").check();
  await button(page, "Resolve selected").click();
  await expect(page.getByRole("dialog")).toContainText(customer.name);
  await button(page, "Resolve 1 key").click();
  await expect(rows).toHaveCount(2);

  const id = await rows.first().getAttribute("data-row");
  await rows.first().getByTitle(id).click();
  await button(page, "Resolve").click();
  await page.getByLabel("It ran").check();
  await page.getByLabel("Status").fill("500");
  await expect(page.getByLabel("Charge 3 credits")).not.toBeChecked();
  await server.ops(`POST /idempotency-keys/${id}/resolve`, { body: { state: "retryable" } });
  // Unless a refresh has closed the dialog already, which must be said too.
  await page.evaluate(() => document.querySelector("[role=dialog] form")?.requestSubmit());
  await expect(page.getByRole("region", { name: "What happened" })).toContainText("that the work did not run");
  await expect(page.locator("[data-sonner-toast]").filter({ hasText: "That was not done" })).toBeVisible();

  await page.getByRole("main").getByRole("link", { name: "Idempotency keys" }).click();
  await expect(page).toHaveURL(list);
});

test("a form sends only what was touched, and the customer's page follows other changes", async ({
  page,
  server,
  customer,
}) => {
  await page.goto(`/dashboard/customers/${customer.id}`);
  await button(page, "Change the seat quota").click();
  for (const _ of [1, 2, 3, 4]) await customer.call("POST /api/shop/v1/seats");
  await refresh(page);
  await expect(page.getByText("The seat quota is used up: 3 of 3.")).toBeVisible();
  await page.getByRole("dialog").getByLabel("Limit").fill("5");
  await button(page, "Save").click();
  await expect(page.getByRole("region", { name: "Quotas" })).toContainText("3 of 5");
  await expect(rowsOf(page, "Recent failures")).toContainText(["429 Quota exceeded"]);

  await button(page, "Edit").click();
  await server.ops(`PATCH /customers/${customer.id}`, { body: { plan: "pro" } });
  await refresh(page);
  await expect(page.getByText("pro · Prepaid")).toBeVisible();
  await page.getByRole("dialog").getByLabel("Name").fill("Renamed");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "Renamed" })).toBeVisible();

  await button(page, "Change the write pool").click();
  await button(page, "Save").click();
  await expect.poll(customer.account).toMatchObject({ plan: "pro", overrides: { pools: { write: { limit: 6000 } } } });

  await page.getByRole("link", { name: "Refused 1" }).click();
  await expect(rowsOf(page, "Requests")).toHaveCount(1);
});

test("the playground follows a job to its charge, and keeps its key and answers", async ({ page }) => {
  await page.goto("/dashboard/playground");
  await page.getByLabel("Route").selectOption("POST /v1/reports");
  await button(page, "Send").click();
  const answers = page.getByTestId("answer");
  await expect(answers).toContainText("It was charged 10 credits.");
  await expect(page.getByText("10 credits charged")).toBeVisible();
  const [pollUrl] = /\/api\/shop\/v1\/jobs\/job_\w+/.exec(await answers.textContent());

  await answers.getByRole("link", { name: /^req_/ }).first().click();
  await expect(page.getByRole("heading", { name: "Accepted" })).toBeVisible();
  await page.goBack();
  await button(page, "Send").click();
  await expect(answers).toContainText(["Replayed", "Executed"]);

  await page.getByLabel("Method").selectOption("GET");
  await page.getByLabel("Path").fill(pollUrl);
  await button(page, "Send").click();
  await expect(answers.first()).toContainText(/^200Executed/);
});

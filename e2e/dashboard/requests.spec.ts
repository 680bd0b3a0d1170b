import { readFile } from "node:fs/promises";
import { newId } from "../../lib/base/util/ids.ts";
import { DAY } from "../../lib/base/util/time.ts";
import { expect, expectAccessible, logged, rowsOf, test } from "./fixtures.ts";

const ORDERS = "POST /api/shop/v1/orders";
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

test.use({ role: "support" });

test("requests are filtered, followed live and exported", async ({ page, customer }) => {
  await customer.call(ORDERS, { key: "=1+1", body: {} });
  await customer.call(ORDERS, { key: "=1+1", body: {} });
  await page.goto(`/dashboard/requests?customer=${customer.id}&since=1h`);
  const rows = rowsOf(page, "Requests");
  await expect(rows).toHaveText([/Replayed/, /Executed.*2 credits/]);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Live tail" }).click();
  await customer.call("GET /api/shop/v1/orders");
  await expect(rows).toHaveCount(3);
  await page.getByRole("button", { name: "Filter by Outcome" }).click();
  await page.getByRole("option", { name: "Replayed" }).click();
  await expect(rows).toHaveCount(1);
  await expect(page).toHaveURL(/outcome=replayed/);

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export CSV" }).click();
  const lines = (await readFile(await (await download).path(), "utf8")).trim().split("\r\n");
  expect(lines).toEqual([expect.stringMatching(/^id,/), expect.stringMatching(/,replayed,.*,'=1\+1,/)]);

  await rows.first().getByText("Replayed").click();
  await expect(page.getByRole("heading", { name: "Replayed" })).toBeVisible();
});

test("a conflict opens with its answer, which is copied as a reply", async ({ page, server, customer }) => {
  const body = { address: "1 Main St", note: "<img src=x onerror=alert(1)>", password: "hunter2" };
  await customer.call(ORDERS, { key: "k", body });
  const id = await logged(server, await customer.call(ORDERS, { key: "k", body: { ...body, address: "1 Main St " } }));
  await page.goto(`/dashboard/requests/${id}`);

  const answer = page.getByRole("region", { name: "What happened" });
  await expect(answer).toContainText("with a different address (this one ends in a space)");
  await expect(answer).toContainText("This request was not charged: the first call was charged 2 credits once");
  const changed = page.getByRole("row", { name: /body\.address.*changed/ });
  await expect(changed.getByRole("img", { name: "space" })).toHaveCount(1);
  await expect(page.getByRole("row", { name: /body\.note/ })).toContainText(body.note);
  await expect(page.getByRole("list", { name: "Calls" }).getByRole("listitem")).toHaveText([
    /Executed/,
    /this request/,
  ]);
  await expect(page.locator("body")).not.toContainText("hunter2");
  await expectAccessible(page);

  await answer.getByRole("button", { name: "Copy as reply" }).click();
  expect(await clipboard(page)).toBe((await server.ops(`GET /requests/${id}`)).json.explanation);
});

test("a charged request is copied as curl, and refunded", async ({ page, server, customer }) => {
  const id = await logged(server, await customer.call(ORDERS, { key: "k", body: { item: "lamp" } }));
  await page.goto(`/dashboard/requests/${id}`);
  await page.getByRole("button", { name: "Copy as curl" }).click();
  expect(await clipboard(page)).toMatch(/^curl -X 'POST' .*Bearer \$API_KEY.*Idempotency-Key: k.*lamp/s);

  await page.getByRole("button", { name: "Refund" }).click();
  await page.getByLabel("Note").fill("Arrived broken");
  await page.getByRole("button", { name: "Refund 2 credits" }).click();
  await expect(page.getByRole("region", { name: "What happened" })).toContainText("That was refunded");
  await expect(page.getByRole("region", { name: "Ledger" })).toContainText("Arrived broken");
  expect((await customer.account()).balance).toBe(100);
});

test("a 429 shows the calls that filled its window", async ({ page, server, customer }) => {
  const send = () => customer.call("POST /api/shop/v1/exports", { key: "k", body: {} });
  await send();
  await send();
  await page.goto(`/dashboard/requests/${await logged(server, await send())}`);
  await expect(page.getByRole("region", { name: "Limit decision" })).toContainText("Refused by the window");
  await expect(rowsOf(page, "Calls that filled the window")).toHaveText([/Executed1$/, /Replayed1$/]);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Show them" }).click();
  await expect(rowsOf(page, "Requests")).toHaveCount(3);
});

test("a 202 shows how its job ended", async ({ page, server, customer }) => {
  const accepted = await customer.call("POST /api/shop/v1/reports", { body: { fail: true } });
  await expect.poll(async () => (await customer.call(`GET ${accepted.json.poll_url}`)).json.status).toBe("failed");
  await page.goto(`/dashboard/requests/${await logged(server, accepted)}`);
  await expect(page.getByRole("region", { name: "What happened" })).toContainText("The source is down.");
  await expect(page.getByRole("region", { name: "Job" })).toContainText("Failed");
});

test("an ID past retention is said to be so", async ({ page, expectedErrors }) => {
  expectedErrors.push(/status of 404/);
  await page.goto(`/dashboard/requests/${newId("req", Date.now() - 40 * DAY)}`);
  await expect(page.getByText("is past the request log's retention of 30d. It was not charged")).toBeVisible();
  await expectAccessible(page);
});

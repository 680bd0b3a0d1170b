import { readFileSync } from "node:fs";
import { expect, PASSWORD, rowsOf, test } from "./fixtures.ts";

test("a range slides while its tab stays open, and its figures go on agreeing with their rows", async ({
  page,
  launch,
}) => {
  const server = await launch({
    config: 'export default { apis: [{ name: "shop", routes: { "POST /": { handler: () => ({ status: 500 }) } } }] };',
  });
  const { call } = await server.customer({ api: "shop" });
  for (const _ of [1, 2]) await call("POST /api/shop/");
  // An hour ago by the browser's clock, so that an hour later it is now.
  await page.clock.install({ time: Date.now() - 3_600_000 });
  const starts = [];
  page.on(
    "request",
    (request) =>
      /\/traffic\?/.test(request.url()) && starts.push(Date.parse(new URL(request.url()).searchParams.get("since"))),
  );
  await page.goto(`${server.url}/dashboard?since=15m`);
  const failed = page.getByRole("link", { name: /^Failed, 5xx 2/ });
  await expect(failed).toBeVisible();

  await page.clock.fastForward(3_600_000);
  await expect.poll(() => starts.at(-1) - starts[0]).toBeGreaterThanOrEqual(3_600_000);
  await failed.click();
  await expect(page).toHaveURL(/since=15m&status=5xx/);
  await expect(rowsOf(page, "Requests")).toHaveCount(2);
});

test("a demoted user's tab loses its buttons", async ({ page, server, customer }) => {
  const user = { email: `${customer.id}@example.com`.toLowerCase(), password: PASSWORD };
  const { id } = (await server.ops("POST /users", { body: { ...user, role: "operator" } })).json;
  await page.request.post("/api/ops/v1/session", { data: user, headers: { origin: server.adminUrl } });
  await page.clock.install();
  await page.goto(`/dashboard/customers/${customer.id}`);
  await expect(page.getByRole("button", { name: "Disable" })).toBeVisible();
  await server.ops(`PATCH /users/${id}`, { body: { role: "viewer" } });
  await page.clock.fastForward(10_000);
  await expect(page.getByRole("button", { name: "Disable" })).toHaveCount(0);
});

test("a form's error names its field as the form does, and a download starts with a byte order mark", async ({
  page,
  customer,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  await page.goto(`/dashboard/customers/${customer.id}`);
  await page.getByRole("button", { name: "Change the write pool" }).click();
  await page.getByRole("dialog").getByLabel("Limit").fill("99999999999999");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText("Limit: Must be at most 10,000,000,000,000.");
  await page.keyboard.press("Escape");

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Export CSV" }).first().click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toMatch(/^\ufeffid,/);
});

test("Billing never shows one API's rows in another's unit", async ({ page, launch }) => {
  const routes = '{ "POST /": { price: 250, handler: () => ({}) } }';
  const api = (name, unit) =>
    `{ name: "${name}", unit: ${unit}, plans: { default: { grant: 500 } }, routes: ${routes} }`;
  const server = await launch({
    config: `export default { apis: [${api("shop", '"credits"')}, ${api("euros", '{ currency: "EUR", decimals: 2 }')}] };`,
  });
  await (await server.customer({ api: "shop" })).call("POST /api/shop/");
  await page.goto(`${server.url}/dashboard/billing`);
  await expect(rowsOf(page, "Statements")).toContainText(["250 credits"]);
  await page.route("**/statements?api=euros*", () => {});
  await page.getByRole("combobox", { name: "API" }).selectOption("euros");
  await expect(page.getByText("0.00 EUR").first()).toBeVisible();
  await expect(rowsOf(page, "Statements")).toHaveCount(0);
});

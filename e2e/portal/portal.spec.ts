import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { test as base, expect, expectAccessible, logged, rowsOf, unique } from "../dashboard/fixtures.ts";

const CONFIG = fileURLToPath(new URL("portal.config.mjs", import.meta.url));

const linkFor = async (server, { id }) => (await server.ops(`POST /customers/${id}/portal-links`)).json.url;
const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const open = (page, name) => page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();

const test = base.extend({
  /** A new customer, whom `page` is signed in as. Its `post` takes a path under /v1. */
  async acme({ server, page }, use) {
    const name = unique("Acme");
    const customer = await server.customer({ api: "speech", plan: "team", name });
    await page.goto(await linkFor(server, customer));
    await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
    await use({
      ...customer,
      name,
      post: (path, body, key) => customer.call(`POST /api/speech/v1/${path}`, { body, key }),
    });
  },
});
test.use({ config: CONFIG, role: null });

test("an operator's link signs in once, on the public port, and survives a fetch without scripts", async ({
  page,
  launch,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 401/);
  const server = await launch({ config: CONFIG, args: ["--admin-port", "0"] });
  const { id } = await server.customer({ api: "speech", plan: "team", name: "Acme" });
  await page.goto(`${server.adminUrl}/dashboard/customers/${id}`);
  await press(page, "Portal link");
  await press(page, "Create link");
  await press(page, "Copy portal link");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).toContain(`${server.url}/portal/speech/link#`);
  expect((await fetch(link)).status).toBe(200);
  expect((await fetch(`${server.adminUrl}/portal/speech`)).status).toBe(404);

  await page.goto(link);
  await expect(page).toHaveURL(`${server.url}/portal/speech`);
  await expect(page).toHaveTitle("Overview · Murmur");
  await expect(page.getByRole("banner")).toContainText("Acme");
  await page.goto(link);
  await expect(page.getByRole("heading", { name: "This link no longer works" })).toBeVisible();
  await expectAccessible(page);
  await press(page, "Continue as Acme");
  await press(page, "Sign out");
  await expect(page.getByRole("heading", { name: "You are signed out" })).toBeVisible();
});

test("the overview has the balance, spending and limits, in the dark and on a phone too", async ({
  page,
  acme,
  server,
  expectedErrors,
}) => {
  await acme.post("transcripts", { model: "scribe-large", seconds: 3000 });
  await acme.post("voices", {});
  await page.reload();
  await expect(page.getByRole("region", { name: "Balance" })).toContainText("546.30 USD");
  await expect(page.getByRole("link", { name: "Top up" })).toHaveAttribute("href", new RegExp(`customer=${acme.id}$`));
  await expect(page.getByRole("list", { name: "Expiring credit" })).toContainText("46.30 USD");
  await expect(rowsOf(page, "Spending by route")).toContainText(["POST /v1/voices", "POST /v1/transcripts"]);
  await expect(page.getByRole("region", { name: "Quotas" })).toContainText("1 of 10");
  await expectAccessible(page);

  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 740 });
  await press(page, "By label");
  await expect(rowsOf(page, "Metered usage")).toContainText(/scribe-large.*3,000 seconds.*1\.20 USD/);
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  expectedErrors.push(/status of 401/);
  await server.ops(`PATCH /customers/${acme.id}`, { body: { disabled: true } });
  await open(page, "Billing");
  await expect(page.getByRole("heading", { name: "Your session has ended" })).toBeVisible();
});

test("a pasted error is explained with its changed field, and a retry bug is pointed out", async ({
  page,
  acme,
  server,
}) => {
  await acme.post("translations", { text: "Hello", sent_at: "10:00" }, "greeting-1");
  const conflict = await acme.post("translations", { text: "Hello", sent_at: "10:01" }, "greeting-1");
  await logged(server, await acme.post("translations", { text: "Hello", sent_at: "10:00" }, "greeting-2"));
  await open(page, "Requests");
  await expect(rowsOf(page, "Requests")).toHaveCount(3);
  await page.reload();
  await expect(page.getByText("A new idempotency key on each attempt")).toBeVisible();
  const box = page.getByRole("textbox", { name: /A request ID/ });
  await box.fill("Error: idempotency_key_reused");
  await box.press("Enter");
  await expect(rowsOf(page, "Matches")).toContainText(["Conflict"]);
  await expectAccessible(page);

  await box.fill(conflict.text);
  await box.press("Enter");
  await expect(page.getByRole("region", { name: "What happened" })).toContainText(
    /This request was not charged.*What should you do\?/,
  );
  await expect(page.getByRole("table", { name: "The two requests" })).toContainText(/body\.sent_at.*10:00.*10:01/);
  await expectAccessible(page);
  await page.goBack();
  await expect(rowsOf(page, "Requests")).toHaveCount(3);
});

test("a customer creates a scoped API key, widens it, rolls it and revokes it", async ({ page, acme, server }) => {
  const dialog = page.getByRole("dialog");
  const row = rowsOf(page, "API keys").filter({ hasText: "Nightly import" });
  const status = async (secret, path) => (await server.as(secret)(`POST /api/speech/v1/${path}`, { body: {} })).status;
  async function takeSecret() {
    const secret = await dialog.getByTestId("secret").locator("pre").innerText();
    await press(dialog, "Done");
    return secret;
  }
  await open(page, "API keys");
  await press(page, "New API key");
  await dialog.getByLabel("Name").fill("Nightly import");
  await dialog.getByLabel("Expires").selectOption("In 30 days");
  await dialog.getByLabel("Only some scopes").check();
  await press(dialog, "Create API key");
  await expect(dialog.getByRole("alert")).toContainText("Choose at least one scope");
  await dialog.getByRole("checkbox", { name: /^translations/ }).check();
  await expectAccessible(page);
  await press(dialog, "Create API key");
  const first = await takeSecret();
  expect([await status(first, "translations"), await status(first, "voices")]).toEqual([200, 403]);

  await press(row, "Edit “Nightly import”");
  await dialog.getByRole("checkbox", { name: /^voices/ }).check();
  await press(dialog, "Save");
  await expect(row).toContainText(/translationsvoices.*in 30 d/);
  await expect(row).not.toContainText("Never");

  await press(row, "Roll");
  await dialog.getByLabel("The old one stops").selectOption("At once");
  await press(dialog, "Roll API key");
  await expect(page.locator("table[aria-label='Expired and revoked']")).toContainText(first.slice(-4));
  const second = await takeSecret();
  expect([await status(first, "voices"), await status(second, "voices")]).toEqual([401, 201]);

  await press(row, "Revoke");
  await press(dialog, "Revoke API key");
  await expect(rowsOf(page, "Expired and revoked")).toContainText(["Revoked", "Expired"]);
  await expectAccessible(page);
  const { data: changes } = (await server.ops(`GET /audit?actor=${acme.id}`)).json;
  expect(changes.map(({ action }) => action)).toEqual([
    "api_key.revoke",
    "api_key.roll",
    "api_key.update",
    "api_key.create",
    "portal_session.create",
  ]);
});

test("a customer tests an endpoint, resends to it, rolls its secret, and follows a job to its webhook", async ({
  page,
  acme,
}) => {
  const signatures = [];
  const receiver = createServer(({ headers }, response) =>
    response.writeHead(signatures.push(headers["webhook-signature"]) === 1 ? 500 : 200).end(),
  );
  await new Promise((resolve) => receiver.listen(0, "127.0.0.1", resolve).unref());
  const dialog = page.getByRole("dialog");
  await open(page, "Webhooks");
  await press(page, "Add endpoint");
  await dialog.getByLabel("URL").fill(`http://127.0.0.1:${receiver.address().port}/hooks`);
  await press(dialog, "Add endpoint");
  await press(dialog, "Done");
  await press(page, "Send a test event");
  await expect(rowsOf(page, "Webhook deliveries")).toContainText(/webhook\.test.*500/);
  await press(page, "Roll the signing secret");
  await press(dialog, "Roll secret");
  await expect(dialog.getByTestId("secret")).toContainText("whsec_");
  await press(dialog, "Done");
  await expect(rowsOf(page, "Webhook endpoints")).toContainText("The old secret stops signing");
  await expectAccessible(page);
  await rowsOf(page, "Webhook deliveries").getByText("webhook.test").click();
  await press(dialog, "Send now");
  await expect(dialog).toContainText("Delivered");
  await expectAccessible(page);
  expect(signatures.map((header) => header.split(" ").length)).toEqual([1, 2]);
  await press(dialog, "Close");

  await acme.post("exports", { failures: 1 });
  await open(page, "Jobs");
  await expect(rowsOf(page, "Jobs")).toContainText("Completed");
  await expectAccessible(page);
  await rowsOf(page, "Jobs").getByRole("link").click();
  await expect(page.getByRole("list", { name: "Attempts" })).toContainText(/Attempt 1internal_error.*Attempt 2/);
  await expect(rowsOf(page, "Webhook deliveries")).toContainText("job.completed");
  await expect(page.getByRole("main")).not.toContainText(/secret of the vendor|node/);
  await expectAccessible(page);
  receiver.close();
});

test("billing has the month's statement and ledger, each as CSV, without operators' notes", async ({
  page,
  acme,
  server,
}) => {
  await acme.post("transcripts", { model: "scribe-small", seconds: 6000 });
  await server.ops(`POST /customers/${acme.id}/credits`, { body: { amount: 1000, note: "Keeps complaining" } });
  await open(page, "Billing");
  await expect(rowsOf(page, "Routes")).toContainText("0.60 USD");
  await expect(rowsOf(page, "Ledger")).toContainText(["+10.00 USD", "POST /v1/transcripts", "+", "+"]);
  await expect(page.getByRole("main")).not.toContainText("complaining");
  await expect(page.getByRole("button", { name: "Previous month" })).toBeDisabled();
  await expectAccessible(page);
  for (const [name, pattern] of [
    ["Statement as CSV", /scribe-small,seconds,6000,60/],
    ["Ledger as CSV", /,grant,1000,.*USD,10\.00/],
  ]) {
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
    expect(readFileSync(await download.path(), "utf8")).toMatch(pattern);
  }
});

test("a portal has only the pages that its API can use, and a tab follows a link opened in another", async ({
  page,
  server,
}) => {
  const customerOf = (name) => server.customer({ api: "bare", name });
  await page.goto(await linkFor(server, await customerOf("First")));
  await expect(page.getByRole("navigation", { name: "Pages" }).getByRole("link")).toHaveText([
    "Overview",
    "Requests",
    "Billing",
  ]);
  await page.goto("/portal/bare/api-keys");
  await expect(page.getByText("This portal has no such page")).toBeVisible();
  const token = new URL(await linkFor(server, await customerOf("Second"))).hash.slice(1);
  await page.request.post("/portal/bare/api/session", { data: { token } });
  await expect(page.getByRole("banner")).toContainText("Second");
  await expect(page).toHaveURL("/portal/bare");
});

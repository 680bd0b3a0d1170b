import { join } from "node:path";
import { ROOT } from "../support/server.ts";
import { expect, expectAccessible, test } from "./fixtures.ts";

test.use({ role: null, config: join(ROOT, "oncegate.config.ts") });

test("a customer follows an error's link to its explanation", async ({ page, server }) => {
  const customer = await server.customer({ api: "agrovisio", plan: "sandbox" });
  const parcel = { name: "North field", country: "LT", land_use: "arable", area_ha: 12.5 };
  const body = { parcels: Array(11).fill(parcel) };
  const { error } = (await customer.call("POST /api/agrovisio/v1/parcels/bulk", { key: "a", body })).json;

  await page.goto(error.doc_url);
  const entry = page.getByRole("article").filter({ has: page.locator(":target") });
  await expect(entry.getByRole("heading")).toHaveText(error.type);
  await expect(entry).toBeInViewport();
  await expect(entry).toContainText("Do not retry");
});

test("a customer finds a route from the index, with its price and fields", async ({ page }) => {
  await page.goto("/reference");
  await expectAccessible(page);
  await page.getByRole("link", { name: /sellraze/ }).click();
  await page.getByText("Identify an item and estimate").click();
  const route = page.locator("details[open]");
  await expect(route).toContainText("Costs 1 credit");
  await expect(route.getByRole("term").first()).toHaveText("images required");
  await expectAccessible(page);

  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 375, height: 700 });
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

test("the HTML holds the text, the anchors and the limits in force", async ({ server }) => {
  const edit = await server.ops("PUT /plans/audin/default/pools/standard", { body: { limit: 4321 } });
  expect(edit.status).toBe(200);
  const html = (await server.call("GET /reference/audin")).text.replace(/<script.*?<\/script>/gs, "");
  for (const words of ['id="IDEMPOTENCY_KEY_MISMATCH"', 'id="idempotency_key_reused"', "4,321 per minute"]) {
    expect(html).toContain(words);
  }
  await server.ops("DELETE /plans/audin/default/pools/standard");

  const { pathname, hash } = new URL((await server.ops("GET /nothing")).json.type);
  expect((await server.call(`GET ${pathname}`)).text).toContain(`id="${hash.slice(1)}"`);
  expect((await server.call("GET /reference/nothing")).status).toBe(404);
});

test("with an admin port, the public one still serves the pages and the documents", async ({ page, launch }) => {
  const server = await launch({ role: null, args: ["--admin-port", "0"] });
  await page.goto(`${server.url}/reference/shop`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("shop API");
  const { json } = await server.call("GET /reference/shop/openapi.json");
  expect(json.servers).toEqual([{ url: `${server.url}/api/shop` }]);
});

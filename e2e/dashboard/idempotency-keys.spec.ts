import { expect, expectAccessible, rowsOf, test } from "./fixtures.ts";

const ORDERS = "POST /api/shop/v1/orders";
const STALLS = "POST /api/shop/v1/stalls";

const keysOf = async (server, customer, query = "") =>
  (await server.ops(`GET /idempotency-keys?customer=${customer.id}&${query}`)).json.data;

/** Leaves these keys held, and gives their operations' IDs. */
async function hold(server, customer, keys) {
  await Promise.all(keys.map((key) => customer.call(STALLS, { key, body: {} })));
  await expect.poll(() => keysOf(server, customer, "state=held")).toHaveLength(keys.length);
  return Object.fromEntries((await keysOf(server, customer)).map(({ key, id }) => [key, id]));
}

test.use({ role: "operator" });

test("a key shows its calls and its answer, and once purged is charged again", async ({ page, customer }) => {
  const send = () => customer.call(ORDERS, { key: "order-7", body: { item: "lamp" } });
  await send();
  await send();
  await page.goto(`/dashboard/idempotency-keys?customer=${customer.id}`);
  await expect(rowsOf(page, "Idempotency keys")).toHaveText([/order-7Completed201.*in 2\d h/]);
  await expectAccessible(page);

  await page.getByText("order-7").click();
  await expect(page.getByRole("list", { name: "Calls" }).getByRole("listitem")).toHaveText([/Executed/, /Replayed/]);
  await expect(page.getByRole("region", { name: "Stored answer" })).toContainText('"item": "lamp"');
  await expectAccessible(page);

  await page.getByRole("button", { name: "Purge" }).click();
  await expect(page.getByRole("dialog")).toContainText("will run again, and be charged again");
  await page.getByRole("button", { name: "Purge 1 key" }).click();
  await expect(page).toHaveURL(`/dashboard/idempotency-keys?customer=${customer.id}`);
  expect((await send()).headers["x-credits-charged"]).toBe("2");
});

test("a filter's keys are purged after a count, and later ones are left alone", async ({ page, server, customer }) => {
  await hold(server, customer, ["held"]);
  for (const key of ["a", "b"]) await customer.call(ORDERS, { key, body: {} });
  await page.goto(`/dashboard/idempotency-keys?customer=${customer.id}`);
  await page.getByRole("button", { name: "Purge matching" }).click();
  await expect(page.getByRole("dialog")).toContainText(/2 keys will be purged.*run again, and be charged again/);
  await expectAccessible(page);

  await customer.call(ORDERS, { key: "later", body: {} });
  await page.getByRole("button", { name: "Purge 2 keys" }).click();
  await expect(page.getByText("Purged 2 keys")).toBeVisible();
  expect((await keysOf(server, customer)).map(({ key }) => key)).toEqual(["later", "held"]);
});

test("a held key is resolved either way", async ({ page, server, customer }) => {
  const ids = await hold(server, customer, ["ran", "lost"]);
  await page.goto(`/dashboard/idempotency-keys/${ids.ran}`);
  await page.getByRole("button", { name: "Resolve" }).click();
  await page.getByLabel("It ran").check();
  await page.getByLabel("Status").fill("201");
  await page.getByLabel("Body").fill("{ oops");
  await page.getByRole("button", { name: "Resolve key" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("The body is not JSON");
  await expectAccessible(page);
  await page.getByLabel("Body").fill('{ "id": 7 }');
  await page.getByRole("button", { name: "Resolve key" }).click();
  await expect(page.getByRole("region", { name: "Ledger" })).toContainText("-3 credits");
  expect(await customer.call(STALLS, { key: "ran", body: {} })).toMatchObject({ status: 201, json: { id: 7 } });

  await page.goto(`/dashboard/idempotency-keys/${ids.lost}`);
  await page.getByRole("button", { name: "Resolve" }).click();
  await page.getByLabel("It did not run").check();
  await page.getByRole("button", { name: "Resolve key" }).click();
  await expect(page.getByText("Retryable", { exact: true })).toBeVisible();
  expect(await customer.account()).toMatchObject({ balance: 97, reserved: 0 });
});

test("an outage's held keys are resolved at once", async ({ page, server, customer }) => {
  await hold(server, customer, ["a", "b", "c"]);
  await page.goto(`/dashboard/idempotency-keys?customer=${customer.id}`);
  await page.getByRole("button", { name: "Show held keys" }).click();
  await page.getByRole("button", { name: "Resolve matching" }).click();
  await page.getByRole("button", { name: "Resolve 3 keys" }).click();
  await expect(page.getByText("No idempotency key matches")).toBeVisible();
  expect(await keysOf(server, customer, "state=retryable")).toHaveLength(3);
});

test.describe("for support", () => {
  test.use({ role: "support" });

  test("a key can be read, but not purged or resolved", async ({ page, server, customer }) => {
    const ids = await hold(server, customer, ["k"]);
    await page.goto(`/dashboard/idempotency-keys/${ids.k}`);
    await expect(page.getByText("until an operator finds out how it ended")).toBeVisible();
    await expect(page.getByRole("button", { name: /Purge|Resolve/ })).toHaveCount(0);
  });
});

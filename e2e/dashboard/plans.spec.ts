import { expect, expectAccessible, test } from "./fixtures.ts";

const CELL = "Change the write pool of free";

test("an operator sees whose calls a limit would refuse, saves it, and resets it", async ({ page, launch }) => {
  const server = await launch();
  const customer = await server.customer({ api: "shop", plan: "free", name: "Busy Ltd" });
  const limitSeen = async () =>
    (await customer.call("POST /api/shop/v1/orders", { body: {} })).headers["x-ratelimit-limit"];
  for (let i = 0; i < 6; i++) await limitSeen();

  const editor = page.getByRole("dialog");
  await page.goto(`${server.adminUrl}/dashboard/plans`);
  await page.getByTitle(CELL).click();
  await expect(editor).toContainText("would have refused none of 6 calls");
  // Zero, since what any other limit refuses depends on where the minute ends.
  await editor.getByLabel("Limit").fill("0");
  await expect(editor.getByRole("list", { name: "Whose calls" })).toHaveText("Busy Ltd6 of 6");
  await expectAccessible(page);
  await editor.getByLabel("Limit").fill("40");
  await editor.getByRole("button", { name: "Save" }).click();
  await expect(page.getByTitle(CELL)).toHaveText("40 / minConfig: 600 / min");
  expect(await limitSeen()).toBe("40");

  await page.getByTitle(CELL).click();
  await editor.getByRole("button", { name: "Reset to the config's" }).click();
  await expect(page.getByTitle(CELL)).toHaveText("600 / min");
  expect(await limitSeen()).toBe("600");
});

test("an operator is told of another's edit before overwriting it", async ({ page, launch, expectedErrors }) => {
  expectedErrors.push(/status of 409/);
  const server = await launch();
  const seats = async () => (await server.ops("GET /plans")).json.data[0].quotas.seat.limit;
  const [cell, editor] = [page.getByTitle("Change the seat quota of free"), page.getByRole("dialog")];
  await page.goto(`${server.adminUrl}/dashboard/plans`);
  await cell.click();
  await editor.getByLabel("Limit").fill("5");
  await server.ops("PUT /plans/shop/free/quotas/seat", { body: { limit: 9 } });

  await editor.getByRole("button", { name: "Save" }).click();
  await expect(editor.getByRole("alert")).toContainText("Someone else changed this limit to 9");
  await expect(cell).toContainText("9");
  expect(await seats()).toBe(9);
  await editor.getByRole("button", { name: "Save" }).click();
  await expect(editor).toBeHidden();
  expect(await seats()).toBe(5);
});

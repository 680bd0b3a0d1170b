import { expect, expectAccessible, test } from "./fixtures.ts";

test("sending again replays, a change conflicts, and ten at once run once", async ({ page, server }) => {
  await page.goto("/dashboard/playground");
  const answers = page.getByTestId("answer");
  const send = page.getByRole("button", { name: "Send", exact: true });
  await expect(page.getByRole("textbox", { name: "Body" })).toHaveValue(/"item": "lamp"/);

  await send.click();
  await expect(answers.first()).toContainText("Executed");
  // Other tests on this server spend the trial customer's credit too.
  const [{ balance }] = (await server.ops("GET /customers?trial=true")).json.data;
  await send.click();
  await expect(answers.first()).toContainText("Replayed");
  await page.getByRole("textbox", { name: "Body" }).fill('{ "item": "desk" }');
  await send.click();
  await expect(answers.first()).toContainText("Conflict");
  await expectAccessible(page);

  await page.getByRole("button", { name: "New key" }).click();
  await page.getByRole("button", { name: "Send ten at once" }).click();
  await expect(page.getByText("1 of 10 ran · 2 credits charged")).toBeVisible();
  await expect(answers).toHaveCount(13);
  expect((await server.ops("GET /customers?trial=true")).json.data).toMatchObject([{ balance: balance - 2 }]);

  await answers.last().getByRole("link").click();
  await expect(page).toHaveURL(/requests\/req_/);
  await expect(page.getByRole("link", { name: "Trial customer" }).first()).toBeVisible();
});

test("it works on an admin port, which serves no API", async ({ page, launch }) => {
  const server = await launch({ args: ["--admin-port", "0"] });
  expect(server.adminUrl).not.toBe(server.url);
  await page.goto(`${server.adminUrl}/dashboard/playground`);
  await page.getByRole("button", { name: "Send", exact: true }).click();
  await expect(page.getByTestId("answer")).toContainText("Executed");
});

test.describe("support", () => {
  test.use({ role: "support" });

  test("cannot send", async ({ page }) => {
    await page.goto("/dashboard/playground");
    await expect(page.getByText("This needs the operator role")).toBeVisible();
    await expect(page.getByRole("button", { name: "Send" })).toHaveCount(0);
  });
});

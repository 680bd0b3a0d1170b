import { expect, expectAccessible, PASSWORD, test } from "./fixtures.ts";

test.use({ role: null });

async function fillIn(page, email, password, action) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: action }).click();
}

test("the printed link creates the first account, once", async ({ page, launch }) => {
  const server = await launch({ role: null });
  const [link] = await server.waitFor(/http\S+\/dashboard\/setup#\S+/);
  await page.goto(`${server.url}/dashboard`);
  await expect(page.getByText("There is no account yet")).toBeVisible();

  await page.goto(link);
  await expectAccessible(page);
  await fillIn(page, "ada@example.com", PASSWORD, "Create account");
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
  expect((await server.ops("GET /users")).json.data).toMatchObject([{ email: "ada@example.com", role: "admin" }]);

  await page.goto(link);
  await expect(page.getByText("The first account has been created")).toBeVisible();
});

test("signing in leads where the user was going, and signing out ends it", async ({
  page,
  sessionOf,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 401/);
  const { email } = await sessionOf("support");
  await page.goto("/dashboard/rate-limits?pool=write");
  await fillIn(page, email, "not the password", "Sign in");
  await expect(page.getByRole("main").getByRole("alert")).toBeVisible();
  await expectAccessible(page);

  await fillIn(page, email, PASSWORD, "Sign in");
  await expect(page).toHaveURL("/dashboard/rate-limits?pool=write");
  const pages = page.getByRole("navigation", { name: "Pages" });
  await expect(pages.getByRole("link", { name: "Requests" })).toBeVisible();
  await expect(pages.getByRole("link", { name: /Team|Playground/ })).toHaveCount(0);

  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  expect((await (await page.request.get("/api/ops/v1/session")).json()).actor).toBeNull();
});

test("a session that has ended leads to signing in, with the way back", async ({ page, sessionOf, expectedErrors }) => {
  expectedErrors.push(/status of 401/);
  await page.context().addCookies([(await sessionOf("support")).cookie]);
  await page.goto("/dashboard/plans");
  await expect(page.getByRole("table").first()).toBeVisible();
  await page.context().clearCookies();
  await page.getByRole("link", { name: "Rate limits" }).click();
  await expect(page).toHaveURL("/dashboard/sign-in?next=%2Fdashboard%2Frate-limits");
});

test("a link that is not known says so", async ({ page, expectedErrors }) => {
  expectedErrors.push(/status of 40\d/);
  await page.goto("/dashboard/link#unknown");
  await expect(page.getByRole("heading", { name: "This link does not work" })).toBeVisible();
});

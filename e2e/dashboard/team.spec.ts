import { expect, expectAccessible, PASSWORD, rowsOf, test, unique } from "./fixtures.ts";

const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

test("an admin adds a user, changes the role, and removes the user; the audit log tells it", async ({
  page,
  server,
  sessionOf,
}) => {
  const email = `${unique("new").replace(" ", "-")}@example.com`;
  const signIn = () => server.ops("POST /session", { body: { email, password: PASSWORD } });
  const [dialog, row] = [page.getByRole("dialog"), rowsOf(page, "Users").filter({ hasText: email })];
  await page.goto("/dashboard/team");
  await press(page, "New user");
  await dialog.getByLabel("Email").fill(email);
  await dialog.getByLabel("Password").fill(PASSWORD);
  await expectAccessible(page);
  await press(dialog, "Create user");
  await press(row, "Edit");
  await dialog.getByRole("radio", { name: /^Operator/ }).check();
  await press(dialog, "Save");
  await expect(row).toContainText("Operator");
  const { actor } = (await signIn()).json;
  expect(actor.role).toBe("operator");

  await press(row, "Remove");
  await press(dialog, "Remove user");
  await expect(dialog).toBeHidden();
  expect((await signIn()).status).toBe(401);

  await page.goto(`/dashboard/audit?target=${actor.id}`);
  const rows = rowsOf(page, "Audit log");
  await expect(rows).toContainText(["user.remove", "session.create", "role: support → operator", "user.create"]);
  await expectAccessible(page);
  await rows.nth(2).press("Enter");
  await expect(dialog).toContainText((await sessionOf("admin")).email);
  await expect(dialog.getByRole("region", { name: "Before" })).toContainText('"role": "support"');
});

test("an admin makes a token, which works until it is revoked", async ({ page, server }) => {
  const name = unique("Prometheus");
  const dialog = page.getByRole("dialog");
  await page.goto("/dashboard/team");
  await press(page, "New token");
  await dialog.getByLabel("Name").fill(name);
  await dialog.getByLabel("Expires").selectOption("30");
  await press(dialog, "Create token");
  const secret = await dialog.getByTestId("secret").locator("pre").innerText();
  await press(dialog, "Done");
  const status = async (line) => (await server.ops(line, { headers: { authorization: `Bearer ${secret}` } })).status;
  expect([await status("GET /metrics"), await status("GET /tokens")]).toEqual([200, 403]);
  await expectAccessible(page);

  await press(rowsOf(page, "Tokens").filter({ hasText: name }), "Revoke");
  await press(dialog, "Revoke token");
  await expect(dialog).toBeHidden();
  expect(await status("GET /metrics")).toBe(401);
});

test("support changes its own password, and does not see the team", async ({ page, launch }) => {
  const server = await launch({ role: "support" });
  const [{ email }] = (await server.ops("GET /users")).json.data;
  const dialog = page.getByRole("dialog");
  await page.goto(`${server.adminUrl}/dashboard/team`);
  await expect(page.getByText("Only admins manage users and tokens")).toBeVisible();

  await press(page, "Change your password");
  await dialog.getByLabel("Current password").fill(PASSWORD);
  await dialog.getByLabel("New password").fill("another good password");
  await press(dialog, "Change password");
  await expect(dialog).toBeHidden();
  expect((await server.ops("POST /session", { body: { email, password: "another good password" } })).status).toBe(200);
});

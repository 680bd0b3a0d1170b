import { Webhook } from "standardwebhooks";
import { expect, expectAccessible, rowsOf } from "./fixtures.ts";
import { test } from "./jobs-fixtures.ts";

const subscribe = (server, customer, { url }) =>
  server.ops(`POST /customers/${customer.id}/webhooks`, { body: { url } });

const expectDeliveries = (server, customer, states) =>
  expect
    .poll(async () => (await server.ops(`GET /webhook-deliveries?customer=${customer.id}`)).json.data)
    .toMatchObject(states);

test("shows a job's delivery and why it failed, and sends it again", async ({
  page,
  server,
  customer,
  jobs,
  receiver,
}) => {
  receiver.status = 503;
  await subscribe(server, customer, receiver);
  const id = await jobs.start("reports", {}, { status: "completed" });
  await expectDeliveries(server, customer, [{ status: "pending", attempts: 1 }]);

  await page.goto(`/dashboard/jobs/${id}`);
  await rowsOf(page, "Webhook deliveries").click();
  const panel = page.getByRole("dialog", { name: "Webhook delivery" });
  await expect(panel).toContainText("The receiver answered 503.");
  await expect(panel).toContainText("<h1>From the receiver</h1>");
  await expect(page).toHaveURL(/open=dlv_/);
  await expectAccessible(page);

  receiver.status = 200;
  await panel.getByRole("button", { name: "Send now" }).click();
  await expect(panel.getByText("Delivered")).toBeVisible();
  expect(receiver.got.map(({ headers }) => headers["webhook-id"])).toEqual(
    Array(2).fill(expect.stringMatching(/^evt_/)),
  );
});

test("resends the failures that the list shows, after saying how many", async ({
  page,
  server,
  customer,
  jobs,
  receiver,
}) => {
  receiver.status = 500;
  await subscribe(server, customer, receiver);
  for (let i = 0; i < 2; i++) await jobs.start("reports", {}, { status: "completed" });
  await expectDeliveries(server, customer, [{ attempts: 1 }, { attempts: 1 }]);

  await page.goto(`/dashboard/webhooks?customer=${customer.id}`);
  await expect(rowsOf(page, "Webhook deliveries")).toContainText(["500, again in", "500, again in"]);
  await expectAccessible(page);
  receiver.status = 200;
  await page.getByRole("button", { name: "Resend failures" }).click();
  await expect(page.getByRole("dialog")).toContainText(`Customer${customer.name}`);
  await page.getByRole("button", { name: "Resend 2 deliveries" }).click();
  await expect(page.getByRole("link", { name: "Delivered 2" })).toBeVisible();
  expect(receiver.got).toHaveLength(4);

  receiver.status = 500;
  const job = await jobs.start("reports", {}, { status: "completed" });
  await jobs.start("reports", {}, { status: "completed" });
  await expectDeliveries(server, customer, [{ attempts: 1 }, { attempts: 1 }, {}, {}]);
  await page.goto(`/dashboard/webhooks?job=${job}`);
  await page.getByRole("button", { name: "Resend failures" }).click();
  await page.getByRole("button", { name: "Resend 1 delivery" }).click();
  await expectDeliveries(server, customer, [{ attempts: 1 }, { job_id: job, attempts: 2 }, {}, {}]);
});

test("enables an endpoint that answered 410", async ({ page, server, customer, jobs, receiver }) => {
  receiver.status = 410;
  await subscribe(server, customer, receiver);
  await jobs.start("reports", {}, { status: "completed" });
  await expectDeliveries(server, customer, [{ status: "failed" }]);

  await page.goto(`/dashboard/webhooks?customer=${customer.id}`);
  receiver.status = 200;
  await rowsOf(page, "Disabled endpoints").getByRole("button", { name: "Enable" }).click();
  await rowsOf(page, "Webhook deliveries").press("Enter");
  await page.getByRole("button", { name: "Resend", exact: true }).click();
  await expectDeliveries(server, customer, [{ status: "delivered", attempts: 2 }]);
});

test("adds an endpoint on a customer's page, with a secret that verifies, and deletes it", async ({
  page,
  server,
  customer,
  jobs,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  await page.goto(`/dashboard/customers/${customer.id}`);
  await page.getByRole("button", { name: "Add endpoint" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("URL").fill(receiver.url.replace("127.0.0.1", "localhost"));
  await dialog.getByLabel("job.cancelled").uncheck();
  await dialog.getByRole("button", { name: "Add endpoint" }).click();
  await expect(dialog.getByRole("alert")).toContainText("loopback");
  await expectAccessible(page);
  await dialog.getByLabel("URL").fill(receiver.url);
  await dialog.getByRole("button", { name: "Add endpoint" }).click();
  const secret = await dialog.getByText(/^whsec_/).textContent();
  await dialog.getByRole("button", { name: "Done" }).click();
  await expect(rowsOf(page, "Webhook endpoints")).toContainText(["job.completed, job.failed"]);

  await jobs.start("reports", {}, { status: "completed" });
  await expectDeliveries(server, customer, [{ status: "delivered" }]);
  const [{ body, headers }] = receiver.got;
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ type: "job.completed" });

  await page.getByRole("button", { name: "Delete endpoint" }).click();
  await dialog.getByRole("button", { name: "Delete endpoint" }).click();
  await expect(page.getByText("No endpoints")).toBeVisible();
  expect((await server.ops(`GET /customers/${customer.id}/webhooks`)).json.data).toEqual([]);
});

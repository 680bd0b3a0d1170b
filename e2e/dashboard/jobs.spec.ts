import { expect, expectAccessible, rowsOf } from "./fixtures.ts";
import { test } from "./jobs-fixtures.ts";

test("counts jobs by status, says why each waits, and opens one", async ({ page, customer, jobs }) => {
  const done = await jobs.start("reports", {}, { status: "completed" });
  await jobs.start("reports", { failures: 1 }, { waiting_for: "backoff" });
  await jobs.start("reports", { hang: true }, { progress: { pct: 40 } });
  await jobs.start("reports", {}, { waiting_for: "worker" });

  await page.goto(`/dashboard/jobs?customer=${customer.id}`);
  await expect(rowsOf(page, "Jobs")).toContainText([
    "Waiting for a free worker",
    "40%",
    "Next attempt in",
    "Completed",
  ]);
  await expect(page.getByRole("link", { name: "Queued 2" })).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("link", { name: "Completed 1" }).click();
  await expect(rowsOf(page, "Jobs")).toHaveCount(1);
  await rowsOf(page, "Jobs").press("Enter");
  await expect(page).toHaveURL(`/dashboard/jobs/${done}`);
  await expect(page.getByText("It was charged 10 credits.")).toBeVisible();
  await expect(page.getByRole("region", { name: "Result" })).toContainText("12.5");
  await expect(page.getByText("t0p-secret")).toHaveCount(0);
  await expectAccessible(page);
});

test("shows a failed attempt with its wait, and skips the wait", async ({ page, customer, jobs }) => {
  const id = await jobs.start("reports", { failures: 1 }, { waiting_for: "backoff" });
  await page.goto(`/dashboard/jobs/${id}`);
  await expect(page.getByRole("list", { name: "Attempts" }).getByRole("listitem")).toContainText([
    "Accepted",
    /insufficient_data.*No <b>imagery<\/b> yet.*a wait of 1 h/s,
    "Attempt 2 is due",
  ]);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Retry now" }).click();
  await expect(page.getByText(/completed at .*, at attempt 2/)).toBeVisible();
  expect(await customer.account()).toMatchObject({ balance: 90, reserved: 0 });
});

test("does not retry a job for free in place of skipping its wait", async ({ page, server, jobs, expectedErrors }) => {
  expectedErrors.push(/status of 409/);
  const id = await jobs.start("reports", { failures: 2 }, { waiting_for: "backoff" });
  await page.goto(`/dashboard/jobs/${id}`);
  // The job fails for good between the click and its arrival.
  await page.route("**/retry", async (route) => {
    await server.ops(`POST /jobs/${id}/retry`);
    await jobs.reaches(id, { status: "failed" });
    await route.continue();
  });
  await page.getByRole("button", { name: "Retry now" }).click();
  await expect(page.getByText("A retry would now be free of charge")).toBeVisible();
  await jobs.reaches(id, { status: "failed", attempts: 2 });
});

test("gives a failed job one more attempt, free of charge", async ({ page, customer, jobs }) => {
  const id = await jobs.start("exports", { failures: 1 }, { status: "failed" });
  await page.goto(`/dashboard/customers/${customer.id}`);
  await page.getByRole("link", { name: "1 job of the last 24 hours failed." }).click();
  await page.getByTitle(id).click();
  await page.getByRole("button", { name: "Retry" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Retry job" }).click();
  await expect(page.getByText(/completed at .*, at attempt 2/)).toBeVisible();
  expect(await customer.account()).toMatchObject({ balance: 100, reserved: 0 });
});

test("cancels a running job", async ({ page, customer, jobs }) => {
  const id = await jobs.start("reports", { hang: true }, { progress: { pct: 40 } });
  await page.goto(`/dashboard/jobs/${id}`);
  await expect(page.getByText("reading scenes")).toBeVisible();
  await page.getByRole("button", { name: "Cancel job" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Cancel the job" }).click();
  await expect(page.getByText("Nothing was charged.")).toBeVisible();
  await jobs.reaches(id, { status: "cancelled" });
  expect(await customer.account()).toMatchObject({ balance: 100, reserved: 0 });
});

test.describe("for support", () => {
  test.use({ role: "support" });

  test("offers neither retry nor cancel", async ({ page, jobs }) => {
    await page.goto(`/dashboard/jobs/${await jobs.start("reports", { failures: 1 }, { waiting_for: "backoff" })}`);
    await expect(page.getByText("Backing off after attempt 1 of 2 failed")).toBeVisible();
    await expect(page.getByRole("button", { name: /Retry|Cancel/ })).toHaveCount(0);
  });
});

import { expect, expectAccessible, logged, rowsOf, test } from "./fixtures.ts";

const CONFIG = `export default { apis: [{
  name: "scribe",
  unit: { currency: "USD", decimals: 2 },
  plans: { default: { concurrency: 4, pools: { audio: { limit: 1000, counts: ["seconds"] } } } },
  routes: {
    "POST /transcripts": {
      meter: { rates: { seconds: 1.5 }, per: 60, estimate: { seconds: 600 }, label: ({ body }) => body.quality },
      handler: ({ body }) => ({ body: {}, usage: { seconds: body.seconds } }),
    },
  },
}] };`;

test("metered usage shows on its request, its customer's page and Billing", async ({ page, launch }) => {
  const server = await launch({ config: CONFIG });
  const { id, call } = await server.customer({ api: "scribe", credits: 100 });
  const transcribe = (body) => call("POST /api/scribe/transcripts", { body });
  const open = (path) => page.goto(`${server.adminUrl}/dashboard/${path}`);
  await transcribe({ quality: "draft", seconds: 12.5 });
  const unreported = await transcribe({ quality: "best" });
  const refused = await transcribe({ quality: "best" });

  await open(`requests/${await logged(server, unreported)}`);
  await expect(rowsOf(page, "What it used")).toContainText(["seconds6000.015 USD0.15 USD"]);
  await expect(page.getByText("That is an estimate")).toBeVisible();
  await expectAccessible(page);
  await open(`requests/${await logged(server, refused)}`);
  await expect(page.getByText("613 were taken, and this call was estimated at 600")).toBeVisible();

  await open("requests");
  await expect(rowsOf(page, "Requests").last()).toContainText("0.00 USDCost 0.003125 USD");

  for (const path of [`customers/${id}`, "billing"]) {
    await open(path);
    await expect(rowsOf(page, "Metered usage")).toContainText([/best.*600 seconds.*0.15 USD/, /draft.*0.003125 USD/]);
    await expect(page.getByRole("figure", { name: "Cost by day" })).toContainText("draft 0.003125 USD");
    await expectAccessible(page);
  }
});

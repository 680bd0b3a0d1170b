import { readFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { expect, it, onTestFinished } from "vitest";
import { acrelens } from "../examples/acrelens/api.ts";
import { startGate } from "../lib/testing/gate.ts";
import { startBackend } from "../lib/testing/http.ts";
import { CHROMIUM_FLAGS, findChromium } from "../scripts/services/chromium.ts";
import { startLossyProxy } from "./support/lossy-proxy.ts";

it("the built client works in Chromium, across origins and a bad network", { timeout: 90_000 }, async () => {
  const bundle = readFileSync(new URL("../dist/client.js", import.meta.url));
  const site = await startBackend((request, response) => {
    if (request.url === "/client.js") return response.writeHead(200, { "content-type": "text/javascript" }).end(bundle);
    response.writeHead(200, { "content-type": "text/html" });
    response.end('<script type="module">window.oncegate = await import("/client.js")</script>');
  });
  const gate = await startGate({ apis: [{ ...acrelens, cors: site.url }] }, { background: true });
  const customer = await gate.customer();
  // Chromium itself sends a request again when a reused socket is cut, so one loss would not reach the client.
  let losses = 4;
  const proxy = await startLossyProxy(gate.fetch, ({ method }) => method === "POST" && losses-- > 0);

  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.url);
  await page.waitForFunction("window.oncegate");
  const seen = await page.evaluate(
    async (settings) => {
      const client = window.oncegate.createClient({ ...settings, retry: { baseDelayMs: 5 } });
      const cabin = { address: "123 Cabin Rd", state: "NM", mode: "off_grid" };
      const { data, replayed, attempts, idempotencyKey } = await client.post("/v1/analyze", cabin);
      const { status } = await client.jobs.wait(data, { intervalMs: 10 });
      const addresses = [];
      for await (const report of client.list("/v1/reports")) addresses.push(report.address);
      const { code, requestId } = await client
        .post("/v1/analyze", { ...cabin, state: "CO" }, { idempotencyKey })
        .catch((error) => error);
      return { replayed, retried: attempts > 1, status, addresses, code, requestId };
    },
    { baseUrl: `${proxy.url}/api/acrelens`, apiKey: customer.secret },
  );

  expect(seen).toEqual({
    replayed: true,
    retried: true,
    status: "completed",
    addresses: ["123 Cabin Rd"],
    code: "idempotency_conflict",
    requestId: expect.stringMatching(/^req_/),
  });
  expect((await customer.row()).balance).toBe(99);
});

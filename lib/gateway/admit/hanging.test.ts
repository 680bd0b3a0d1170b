import { expect, test, vi } from "vitest";
import { startGate } from "../../testing/gate.ts";
import { latch, sendJson, startBackend, tally, times } from "../../testing/http.ts";

test("callers who wait for an authenticate that hangs fill only their own share, and another API answers", async () => {
  // It would give up by itself after five seconds, which a busy machine may need just to make the calls.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: false });
  const hang = latch();
  const routes = { "GET /x": { handler: () => ({}) } };
  const gate = await startGate({
    apis: [
      { name: "shop", routes },
      { name: "guarded", routes, authenticate: () => hang },
    ],
  });
  const neighbour = await gate.customer();
  const waiting = times(2880, () => gate.call("GET /api/guarded/x"));
  const refused = await gate.call("GET /api/guarded/x");
  expect([refused.status, refused.json.share, refused.json.resource]).toEqual([503, "unknown", "calls"]);
  expect(tally(await times(100, () => neighbour.call("GET /x")))).toEqual({ 200: 100 });

  vi.useRealTimers();
  hang.open(null);
  expect(tally(await waiting)).toEqual({ 401: 2880 });
  const { text } = await gate.ops("GET /metrics");
  expect(text).toContain('oncegate_share_refusals_total{api="guarded",resource="calls"} 1\n');
});

test("calls to a backend that hangs fill only their customer's share, and another API answers", async () => {
  const hang = latch();
  const backend = await startBackend((_, response) => hang.then(() => sendJson(response, 200, {})));
  const gate = await startGate({
    apis: [
      { name: "shop", routes: { "GET /x": { handler: () => ({}) } } },
      { name: "stuck", upstream: backend.url, routes: { "GET /x": { timeout: "5m" } } },
    ],
  });
  const [neighbour, customer] = [await gate.customer(), await gate.customer({ api: "stuck" })];
  const waiting = times(2880, () => customer.call("GET /x"));
  await vi.waitUntil(() => backend.runs.length === 2880, 60_000);
  const refused = await customer.call("GET /x");
  expect([refused.status, refused.json.share, refused.json.resource]).toEqual([503, "customer", "calls"]);
  expect(tally(await times(100, () => neighbour.call("GET /x")))).toEqual({ 200: 100 });

  hang.open();
  expect(tally(await waiting)).toEqual({ 200: 2880 });
}, 90_000);

import { expect, test, vi } from "vitest";
import { startGate } from "../testing/gate.ts";
import { latch } from "../testing/http.ts";

const never = () => new Promise(() => {});
const untilCalls = (gate, count) => vi.waitUntil(() => gate.runtime.shares.inFlight === count, 10_000);

test("a stop refuses at once the calls that have not claimed, and waits for the one that has", async () => {
  const [running, finish] = [latch(), latch()];
  const handler = () => {
    running.open();
    return finish.then(() => ({ status: 201 }));
  };
  const routes = { "POST /orders": { handler }, "POST /checked": { handler, check: never } };
  const authenticate = (request) => (request.headers.has("x-hang") ? never() : { customer: "acme" });
  const gate = await startGate({ routes, authenticate });
  const claimed = gate.call("POST /orders", { key: "a" });
  await running;
  const unclaimed = [
    gate.call("POST /orders", { body: new ReadableStream(), duplex: "half", headers: { "content-length": "10" } }),
    gate.call("POST /orders", { headers: { "x-hang": "yes" } }),
    gate.call("POST /checked", { key: "b" }),
  ];
  await untilCalls(gate, 4);

  const stopped = gate.close();
  for (const { status, text } of await Promise.all(unclaimed)) {
    expect([status, text]).toEqual([503, expect.stringContaining("stopping, and nothing ran")]);
  }
  finish.open();
  expect((await claimed).status).toBe(201);
  await stopped;
  expect(gate.logs.filter(({ level }) => level > 30)).toEqual([]);
});

test("a stop ends at its deadline, even if the config's own code never does", async () => {
  const validate = vi.fn(never);
  const body = { "~standard": { version: 1, vendor: "test", validate } };
  const gate = await startGate({ timeout: "10ms", routes: { "POST /x": { public: true, body, handler: () => ({}) } } });
  void gate.call("POST /x", { body: {} });
  await vi.waitUntil(() => validate.mock.calls.length > 0, 10_000);
  await gate.close();
  expect(gate.logs).toMatchObject([{ calls: 1, msg: expect.stringContaining("The time for stopping is up") }]);
});

import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DATABASES, startGate } from "../testing/gate.ts";
import { startBackend, times } from "../testing/http.ts";

describe.each(DATABASES)("on %s", (database) => {
  test("a lone customer's slow jobs take most workers, and each neighbour's job still starts at the next poll", async () => {
    const running = {};
    const handler = ({ customer: { id } }) => new Promise(() => (running[id] = (running[id] ?? 0) + 1));
    const gate = await startGate(
      { routes: { "POST /slow": { job: { type: "slow", backoff: [] }, handler } } },
      { database },
    );
    async function startedOf(submitted) {
      const { id, call } = await gate.customer();
      await times(submitted, () => call("POST /slow"));
      await gate.tick();
      await gate.tick();
      await vi.waitUntil(
        () => Object.values(running).reduce((a, b) => a + b, 0) === gate.runtime.attempts.size,
        10_000,
      );
      return running[id];
    }
    expect([await startedOf(30), await startedOf(30), await startedOf(1), await startedOf(1)]).toEqual([11, 2, 1, 1]);
  });
});

test("a customer cannot collect every webhook worker by replacing endpoints that hang", async () => {
  const hanging = [];
  const receiver = await startBackend((request, response) =>
    request.url === "/hang" ? hanging.push(response) : response.end(),
  );
  onTestFinished(() => hanging.map((response) => response.destroy()));
  const shop = {
    name: "shop",
    mount: "/",
    routes: { "POST /jobs": { job: { type: "t", backoff: [] }, handler: () => ({}) } },
  };
  const gate = await startGate({ apis: [shop], webhooks: { allowHosts: ["127.0.0.1"] } });
  const [hog, neighbour] = [await gate.customer(), await gate.customer()];
  const listen = async ({ id }, path) =>
    (
      await gate.ops(`POST /customers/${id}/webhooks`, {
        body: { url: receiver.url + path, events: ["job.cancelled"] },
      })
    ).json;
  const announce = async ({ call }) => call(`POST /v1/jobs/${(await call("POST /jobs")).json.job_id}/cancel`);

  for (const _ of [1, 2, 3, 4]) {
    const endpoints = await times(16, () => listen(hog, "/hang"));
    await times(8, () => announce(hog));
    await gate.tick();
    for (const { id } of endpoints) await gate.ops(`DELETE /webhooks/${id}`);
  }
  expect(gate.runtime.attempts.size).toBe(336);

  await listen(neighbour, "/");
  await announce(neighbour);
  await gate.tick();
  const delivered = async () =>
    (await gate.ops(`GET /webhook-deliveries?customer=${neighbour.id}&status=delivered`)).json.data;
  await vi.waitUntil(async () => (await delivered()).length === 1, 10_000);
}, 60_000);

import { describe, expect, test } from "vitest";
import { DATABASES } from "../../testing/gate.ts";
import { sendJson, startBackend } from "../../testing/http.ts";
import { startWebhooks } from "../webhooks/testing/fixtures.ts";
import { failing, startJobs } from "./testing/fixtures.ts";

describe.each(DATABASES)("on %s", (database) => {
  test("a disabled customer's job waits and says why, until it is enabled or the job is cancelled", async () => {
    let runs = 0;
    const handler = () => (++runs <= 2 ? failing() : { body: "done" });
    const { customer, ops, submit, work } = await startJobs(database, { route: { handler } });
    const [kept, cancelled] = [await submit(), await submit()];
    await work();
    const setDisabled = (disabled) => ops(`PATCH /customers/${customer.id}`, { body: { disabled } });
    const inspect = async (id) => (await ops(`GET /jobs/${id}`)).json;
    const waiting = { status: "queued", attempts: 1, waiting_for: "customer_disabled", next_attempt_at: null };

    await setDisabled(true);
    expect(await inspect(kept)).toMatchObject(waiting);
    await setDisabled(false);
    await work("1s");
    expect(await inspect(kept)).toMatchObject({ attempts: 1, waiting_for: "backoff" });

    await setDisabled(true);
    for (const wait of ["1m", "40d"]) await work(wait);
    expect(await inspect(kept)).toMatchObject({ ...waiting, explanation: expect.stringContaining("is disabled") });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 70 });

    expect((await ops(`POST /jobs/${cancelled}/cancel`)).status).toBe(200);
    await setDisabled(false);
    await work();
    expect([(await inspect(kept)).status, (await inspect(cancelled)).status, runs]).toEqual([
      "completed",
      "cancelled",
      3,
    ]);
    expect(await customer.row()).toMatchObject({ balance: 65, reserved: 0 });
    expect((await ops("GET /check")).json.ok).toBe(true);
  });

  test("a node that lacks the customer's plan hands the job back, with no attempt spent", async () => {
    const { gate, node, submit, work, ops } = await startJobs(database, {
      job: { backoff: [] },
      api: { plans: { default: { grant: 100 }, gold: { grant: 100 } } },
    });
    const old = await node({ job: { backoff: [] } });
    const id = await submit({}, await gate.customer({ plan: "gold" }));
    await work(0, old);
    expect((await ops(`GET /jobs/${id}`)).json).toMatchObject({ status: "queued", attempts: 0, error: null });
    expect(old.logs.filter(({ msg }) => msg === "A job was handed back")).toHaveLength(1);
    await work("2s");
    expect((await ops(`GET /jobs/${id}`)).json).toMatchObject({ status: "completed", attempts: 1 });
  });
});

describe.each([
  [429, "3", 3000],
  [503, "Fri, 15 Jan 2027 12:00:20 GMT", 20_000],
  [429, "86400", 3_600_000],
  [429, "0", 500],
  [429, "soon", 500],
  [429, "-5", 500],
])("after a %d with Retry-After: %s", (status, value, waitMs) => {
  const refuse = (_, response) =>
    sendJson(response, status, {}, { "retry-after": value, date: "Fri, 15 Jan 2027 12:00:00 GMT" });

  test(`a job's next attempt is in exactly ${waitMs} ms`, async () => {
    const api = { upstream: (await startBackend(refuse)).url };
    const { clock, ops, submit, work } = await startJobs("sqlite", { api, job: { backoff: ["500ms"] } });
    const id = await submit();
    await work();
    expect(Date.parse((await ops(`GET /jobs/${id}`)).json.next_attempt_at) - clock.now()).toBe(waitMs);
  });

  test("deliveries wait at least as long, and not all alike unless that is the hour", async () => {
    const { customer, clock, ops, emit, work, deliveries } = await startWebhooks("sqlite", {
      webhooks: { backoff: ["500ms"] },
    });
    await ops(`POST /customers/${customer.id}/webhooks`, { body: { url: (await startBackend(refuse)).url } });
    for (let i = 0; i < 8; i++) await emit();
    for (let i = 0; i < 8; i++) await work();
    const waits = (await deliveries()).map(({ next_attempt_at }) => Date.parse(next_attempt_at) - clock.now());
    expect(Math.min(...waits)).toBeGreaterThanOrEqual(waitMs);
    expect(Math.max(...waits)).toBeLessThanOrEqual(Math.min(waitMs * 1.2, 3_600_000));
    expect(new Set(waits).size > 1).toBe(waitMs < 3_600_000);
  });
});

import { Webhook } from "standardwebhooks";
import { describe, expect, test, vi } from "vitest";
import { parseDuration } from "../../base/util/units.ts";
import { DATABASES } from "../../testing/gate.ts";
import { failing, manualHandler, until } from "../jobs/testing/fixtures.ts";
import { JITTER } from "./schedule.ts";
import { startWebhooks } from "./testing/fixtures.ts";
import { LEASE_MS } from "./worker.ts";

describe.each(DATABASES)("webhooks on %s", (database) => {
  test("announce a job's ending with its document, to its customer's endpoints that want it", async () => {
    const { gate, clock, submit, poll, work, emit, subscribe } = await startWebhooks(database);
    clock.set(new Date().toISOString());
    const [all, completions] = [await subscribe(), await subscribe({ events: ["job.completed"] })];
    const stranger = await subscribe({ customer: await gate.customer() });
    const id = await submit();
    await work();
    await work();
    await emit();
    await work();

    const job = await poll(id);
    const [{ body, headers }] = completions.runs;
    const event = new Webhook(completions.secret).verify(body, headers);
    expect(event).toEqual({ type: "job.completed", timestamp: job.finished_at, data: job });
    expect(all.events().map(({ type }) => type)).toEqual(["job.completed", "job.cancelled"]);
    expect(all.runs[0].headers["webhook-id"]).toBe(headers["webhook-id"]);
    expect([completions.runs.length, stranger.runs.length]).toEqual([1, 0]);
  });

  test("announce a failure only after the last attempt", async () => {
    const { submit, work, subscribe, deliveries } = await startWebhooks(database, { route: { handler: failing } });
    const receiver = await subscribe();
    await submit();
    for (const wait of [0, "30s", "2m"]) await work(wait);
    expect(await deliveries()).toEqual([]);
    await work("10m");
    await work();
    expect(receiver.events()).toMatchObject([{ type: "job.failed", data: { status: "failed", attempts: 4 } }]);
  });

  test("announce once a job that a stale worker finishes too", async () => {
    const { handler, runs, started } = manualHandler();
    const options = { route: { handler }, job: { backoff: ["0s"] } };
    const { gate, clock, submit, work, node, subscribe } = await startWebhooks(database, options);
    const [receiver, other] = [await subscribe(), await node()];
    await submit();
    await gate.tick();
    await started(1);
    clock.advance("30s");
    await other.tick();
    await started(2);
    runs[1].finish({ body: "current" });
    await other.idle();
    runs[0].finish({ body: "stale" });
    await gate.idle();
    await work();
    expect(receiver.events()).toMatchObject([{ data: { result: "current" } }]);
  });

  test("are retried on the published schedule, with one event ID and a fresh signature", async () => {
    const { clock, work, emit, subscribe, deliveries } = await startWebhooks(database);
    const receiver = await subscribe({ status: 500 });
    await emit();
    await work();
    const [first] = receiver.runs;
    for (const [i, wait] of ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"].entries()) {
      await work(parseDuration(wait) - 1);
      expect(receiver.runs).toHaveLength(i + 1);
      await work(1 + parseDuration(wait) * JITTER);
      expect(receiver.runs[i + 1].body).toEqual(first.body);
      const eventId = first.headers["webhook-id"];
      expect(receiver.runs[i + 1].headers).toMatchObject({
        "webhook-id": eventId,
        "webhook-timestamp": `${clock.now() / 1000}`,
        "webhook-signature": new Webhook(receiver.secret).sign(eventId, new Date(clock.now()), first.body),
      });
    }
    await work("7d");
    const [delivery] = await deliveries();
    expect(delivery).toMatchObject({ status: "failed", attempts: 10, next_attempt_at: null });
    expect(delivery.attempt_log[9]).toMatchObject({ number: 10, status: 500, answer: "noted" });
  });

  test("stop at a 410, which disables the endpoint and ends what waited for it", async () => {
    const { customer, ops, work, emit, subscribe, deliveries } = await startWebhooks(database);
    const receiver = await subscribe({ status: 500 });
    await emit();
    await work();
    receiver.status = 410;
    await emit();
    await work();
    await emit();
    await work("1d");
    expect(receiver.runs).toHaveLength(2);
    expect(await deliveries()).toMatchObject([{ status: "failed" }, { status: "failed" }]);
    expect((await ops(`GET /customers/${customer.id}/webhooks`)).json.data[0].disabled_at).not.toBeNull();
  });

  test("are cancelled with their endpoint, even in mid-flight", async () => {
    const { gate, ops, work, emit, subscribe, deliveries } = await startWebhooks(database);
    const receiver = await subscribe({ status: null });
    await emit();
    await gate.tick();
    await until(() => receiver.waiting.length === 1);
    await emit();
    await ops(`DELETE /webhooks/${receiver.id}`);
    receiver.waiting[0].writeHead(500).end();
    await gate.idle();
    await work("1d");
    expect(await deliveries()).toMatchObject([{ status: "cancelled" }, { status: "cancelled" }]);
    expect(receiver.runs).toHaveLength(1);
  });

  test("reach a good receiver while another hangs on a backlog", async () => {
    const { gate, emit, subscribe, deliveries } = await startWebhooks(database);
    const hanging = await subscribe({ status: null });
    for (let i = 0; i < 20; i++) await emit();
    await gate.tick();
    const good = await subscribe();
    await emit();
    await gate.tick();
    await until(() => good.runs.length === 1);
    expect(await deliveries(`endpoint=${hanging.id}&status=sending`)).toHaveLength(8);
  });

  test("send large events to a receiver one at a time", async () => {
    const handler = () => ({ body: "x".repeat(200_000) });
    const { gate, submit, poll, subscribe, deliveries } = await startWebhooks(database, { route: { handler } });
    await subscribe({ status: null });
    const ids = [await submit(), await submit()];
    await gate.tick();
    for (const id of ids) await until(async () => (await poll(id)).status === "completed");
    await gate.tick();
    await gate.tick();
    expect((await deliveries()).map(({ status }) => status).sort()).toEqual(["pending", "sending"]);
  });

  test("are taken over from a node that stalls, whose late receipt changes nothing", async () => {
    const { gate, work, node, emit, subscribe, deliveries } = await startWebhooks(database);
    const [receiver, other] = [await subscribe({ status: null }), await node()];
    await emit();
    await gate.tick();
    await until(() => receiver.waiting.length === 1);
    receiver.status = 200;
    await work(LEASE_MS - 1, other);
    expect(receiver.runs).toHaveLength(1);
    await work(1, other);

    receiver.waiting[0].writeHead(410).end();
    await gate.idle();
    expect(await deliveries()).toMatchObject([{ status: "delivered", attempts: 1 }]);
    expect(receiver.runs[1].headers["webhook-id"]).toBe(receiver.runs[0].headers["webhook-id"]);
  });

  test("are drained by a node that stops, which hands back the slow ones without using an attempt", async () => {
    const { node, emit, subscribe, deliveries } = await startWebhooks(database);
    const [quick, slow] = [await subscribe({ status: null }), await subscribe({ status: null })];
    const old = await node();
    await emit();
    await old.tick();
    await until(() => quick.waiting.length + slow.waiting.length === 2);
    const closed = old.close();
    quick.waiting[0].end();
    await closed;
    expect(await deliveries(`endpoint=${quick.id}`)).toMatchObject([{ status: "delivered" }]);
    expect(await deliveries(`endpoint=${slow.id}`)).toMatchObject([{ status: "pending", attempts: 0 }]);
  });

  test("are refused by a node whose allowHosts no longer has the receiver", async () => {
    const { work, node, emit, subscribe, deliveries } = await startWebhooks(database);
    const receiver = await subscribe();
    await emit();
    await work(0, await node({}));
    expect((await deliveries())[0].attempt_log).toMatchObject([{ error: expect.stringMatching(/allowHosts/) }]);
    expect(receiver.runs).toEqual([]);
  });

  test("are deleted after the log's retention, unless they are still on their way", async () => {
    const options = { webhooks: { backoff: ["3d"] }, top: { retention: { requests: "1d" } } };
    const { gate, work, emit, subscribe, deliveries } = await startWebhooks(database, options);
    await subscribe();
    const late = await subscribe({ status: 500 });
    await emit();
    await work();
    await work("2d");
    expect(await deliveries()).toMatchObject([{ endpoint_id: late.id }]);
    await work("2d");
    expect(late.runs[1].body).toEqual(late.runs[0].body);

    // With a limit of one, a step says whether it found anything.
    const prune = () => gate.runtime.store.write.pruneWebhooks({ before: gate.clock.now(), limit: 1 });
    await work();
    expect([await deliveries(), await prune()]).toEqual([[], false]);
  });

  test("commit with the job's ending, so that another node can send them", async () => {
    const { gate, submit, work, node, subscribe } = await startWebhooks(database);
    const [receiver, other] = [await subscribe(), await node()];
    vi.spyOn(gate.runtime.store.write, "startDelivery").mockResolvedValue(null);
    const id = await submit();
    await work();
    await gate.close();
    await work(0, other);
    expect(receiver.events()).toMatchObject([{ type: "job.completed", data: { job_id: id } }]);
  });
});

import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { DATABASES } from "../lib/testing/gate.ts";
import { sendJson, startBackend } from "../lib/testing/http.ts";
import { until } from "../lib/workers/jobs/testing/fixtures.ts";
import { createDatabase } from "./support/services.ts";
import { configOf, startServer } from "./support/test-server.ts";

/** The real server, with a job in mid-attempt at an upstream that answers only the attempts after it. */
async function startWithRunningJob(database, job) {
  const upstream = await startBackend(({ number }, response) => number > 1 && sendJson(response, 200, { pages: 12 }));
  const receiver = await startBackend();
  const api = {
    contract: { extends: "standard", lease: "1s" },
    upstream: upstream.url,
    builtins: { webhooks: "/v1/webhooks" },
    plans: { default: { grant: 100 } },
    routes: { "POST /v1/reports": { price: 35, retrySafe: true, job: { type: "report", ...job } } },
  };
  const server = await startServer({
    config: configOf(api, { webhooks: { allowHosts: ["127.0.0.1"] } }),
    args: ["--single-node"],
    env: database === "postgres" ? { DATABASE_URL: await createDatabase() } : {},
  });
  const customer = await server.customer();
  const { secret } = (await customer.call("POST /v1/webhooks", { body: { url: receiver.url } })).json;
  const submit = () => customer.call("POST /v1/reports", { key: "k", body: { year: 2026 } });
  const accepted = await submit();
  expect(accepted.status).toBe(202);
  await until(() => upstream.runs.length === 1);

  /** Waits for the webhook's delivery, checks that all happened once, and returns the job as operators see it. */
  async function finishedOnce() {
    const { job_id: id, poll_url } = accepted.json;
    const delivered = async () => (await server.ops("GET /webhook-deliveries/counts")).json.delivered;
    await expect.poll(delivered, { timeout: 20_000 }).toBe(1);

    const job = (await customer.call(`GET ${poll_url}`)).json;
    expect(job).toMatchObject({ status: "completed", result: { pages: 12 } });
    const events = receiver.runs.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
    expect(events).toEqual([{ type: "job.completed", timestamp: job.finished_at, data: job }]);
    expect((await submit()).json).toMatchObject({ job_id: id, status: "completed" });

    const inspected = (await server.ops(`GET /jobs/${id}`)).json;
    const keys = upstream.runs.map(({ headers }) => headers["idempotency-key"]);
    expect(keys).toEqual([inspected.operation_id, inspected.operation_id]);
    expect(await customer.account()).toMatchObject({ balance: 65, reserved: 0 });
    const ledger = (await server.ops(`GET /customers/${customer.id}/ledger`)).json.data;
    expect(ledger.map(({ amount }) => amount)).toEqual([-35, 100]);
    expect((await server.ops("GET /check")).json).toMatchObject({ ok: true });
    return inspected;
  }
  return { server, finishedOnce };
}

describe.each(DATABASES)("a slow upstream as a job, on %s", (database) => {
  test("is killed mid-attempt, finished after a restart, charged once and announced once", async () => {
    const { server, finishedOnce } = await startWithRunningJob(database, { backoff: ["100ms"] });
    await server.stop("SIGKILL");
    await server.start();
    const [crashed, finished] = (await finishedOnce()).attempt_log;
    expect([crashed.error.type, finished.error]).toEqual(["internal_error", null]);
    expect(finished.node).not.toBe(crashed.node);
  });

  test("goes through a deploy without using its only attempt", async () => {
    const { server, finishedOnce } = await startWithRunningJob(database, { backoff: [] });
    expect((await server.stop("SIGTERM")).code).toBe(0);
    await server.start();
    expect(await finishedOnce()).toMatchObject({ attempts: 1, attempt_log: [{ number: 1, error: null }] });
  });
});

import { expect, test, vi } from "vitest";
import { agrovisio } from "../../../examples/agrovisio/api.ts";
import { startBackend } from "../../../lib/testing/http.ts";
import { barrier, disturbed } from "../support.ts";
import { ASSESS, CLAIM, everyPost, LOOPBACK_HOOKS, refusal, start } from "./support.ts";

const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
const FUTURE = { ...CLAIM, event_date: "2999-07-15" };
const assessing = (before) => disturbed(agrovisio, `POST ${ASSESS}`, before);

test("every 202 has a job_id, a poll_url and estimated_seconds", async () => {
  const api = await start();
  for (const { path, body, job } of (await everyPost(api)).filter(({ job }) => job)) {
    const { json } = await api.post(path, body);
    expect(json).toMatchObject({ type: job, status: "queued", poll_url: `/api/agrovisio/v1/jobs/${json.job_id}` });
    expect(json.estimated_seconds).toBeGreaterThan(0);
  }
});

test("the job document has a fixed shape, and a sandbox assessment finishes at once, for 35 euros", async () => {
  const api = await start({ plan: "sandbox" });
  const accepted = await api.post(ASSESS, CLAIM);
  await api.runJobs();
  expect(await api.poll(accepted)).toEqual({
    job_id: accepted.json.job_id,
    type: "damage",
    status: "completed",
    progress: { pct: 100, step: "done" },
    created_at: TIME,
    started_at: TIME,
    finished_at: TIME,
    eta_seconds: null,
    attempts: 1,
    result: expect.objectContaining({ assessment_id: expect.stringMatching(/^dmg_/), ...CLAIM }),
    error: null,
  });
  expect(await api.balance()).toBe(-3500);
});

test("eta_seconds counts down while the job runs", async () => {
  const slow = barrier();
  const api = await start({ api: assessing(slow.wait) });
  const accepted = await api.post(ASSESS, CLAIM);
  await api.gate.tick();
  await slow.reached();
  api.clock.advance("2s");
  expect(await api.poll(accepted)).toMatchObject({
    status: "running",
    eta_seconds: accepted.json.estimated_seconds - 2,
  });
  slow.open();
});

test("a job that has not started can be cancelled, free of charge", async () => {
  const api = await start();
  const accepted = await api.post(ASSESS, CLAIM);
  await api.post(`/v1/jobs/${accepted.json.job_id}/cancel`);
  await api.runJobs();
  expect(await api.poll(accepted)).toMatchObject({ status: "cancelled", eta_seconds: null, attempts: 0 });
  expect(await api.row()).toMatchObject({ balance: 0, reserved: 0 });
});

test("a failing job is retried after 30 s, 2 min and 10 min, and only then fails and sends job.failed", async () => {
  const api = await start(LOOPBACK_HOOKS);
  const receiver = await startBackend();
  await api.post("/v1/webhooks", { url: receiver.url, events: ["job.failed"] });
  const accepted = await api.post(ASSESS, FUTURE);

  for (const [i, seconds] of [30, 120, 600].entries()) {
    await api.runJobs();
    const waiting = { status: "queued", attempts: i + 1, finished_at: null };
    expect(await api.poll(accepted)).toMatchObject({
      ...waiting,
      eta_seconds: seconds + accepted.json.estimated_seconds,
    });
    api.clock.advance(seconds * 1000 - 1);
    await api.runJobs();
    expect(await api.poll(accepted)).toMatchObject(waiting);
    api.clock.advance(1);
  }
  expect(receiver.runs).toEqual([]);

  await api.runJobs();
  const failed = await api.poll(accepted);
  expect(failed).toMatchObject({ status: "failed", attempts: 4, eta_seconds: null, result: null });
  await vi.waitFor(() => expect(receiver.runs).toHaveLength(1), 10_000);
  expect(JSON.parse(receiver.runs[0].body)).toMatchObject({ type: "job.failed", data: failed });
  expect(await api.row()).toMatchObject({ balance: 0, reserved: 0 });
});

test("a job's error has the type, message and detail that a synchronous call gets", async () => {
  const api = await start();
  const atOnce = await api.post("/v1/indices/batch", { parcel_ids: [CLAIM.parcel_id], date: FUTURE.event_date });
  expect(refusal(atOnce)).toEqual([422, "insufficient_data"]);
  const accepted = await api.post(ASSESS, FUTURE);
  expect((await api.poll(accepted)).error).toBeNull();
  await api.runJobs();
  const { type, message, detail } = atOnce.json.error;
  expect((await api.poll(accepted)).error).toEqual({ type, message, detail });
});

test("an internal_error says nothing of its cause, which is in the log under the job's ID", async () => {
  const api = await start({ api: assessing(() => Promise.reject(new Error("secret cause"))) });
  const accepted = await api.post(ASSESS, CLAIM);
  await api.runJobs();
  const { error } = await api.poll(accepted);
  expect(error).toEqual({ type: "internal_error", message: expect.not.stringContaining("secret cause") });
  const logged = api.gate.logs.filter(({ job_id }) => job_id === accepted.json.job_id);
  expect(JSON.stringify(logged)).toContain("secret cause");
});

test.each([
  ["damage", 10],
  ["bulk_import", 60],
  ["portfolio_refresh", 120],
])("an attempt at %s that takes over %i minutes is a timeout, and is retried", async (type, minutes) => {
  const [name] = Object.entries(agrovisio.routes).find(([, route]) => route.job?.type === type);
  const stuck = barrier();
  const api = await start({ api: disturbed(agrovisio, name, ({ attempt }) => attempt === 1 && stuck.wait()) });
  const { path, body } = (await everyPost(api)).find(({ job }) => job === type);
  const accepted = await api.post(path, body);

  // The limit is kept by a real timer, and not by the gateway's clock.
  const timers = vi.spyOn(globalThis, "setTimeout");
  await api.gate.tick();
  await stuck.reached();
  const [expire] = timers.mock.calls.find(([, delayMs]) => delayMs === minutes * 60_000);
  timers.mockRestore();
  expire();

  await api.gate.idle();
  expect(await api.poll(accepted)).toMatchObject({ status: "queued", attempts: 1, error: { type: "timeout" } });
  api.clock.advance("30s");
  await api.runJobs();
  expect(await api.poll(accepted)).toMatchObject({ status: "completed", attempts: 2 });
});

test("another customer's job is a 404", async () => {
  const api = await start();
  const { json } = await api.post(ASSESS, CLAIM);
  expect(refusal(await (await api.signUp()).call(`GET /v1/jobs/${json.job_id}`))).toEqual([404, "not_found"]);
});

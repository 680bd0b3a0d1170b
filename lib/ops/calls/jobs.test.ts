import { describe, expect, test } from "vitest";
import { MASK } from "../../base/util/mask.ts";
import { DATABASES } from "../../testing/gate.ts";
import { failing, manualHandler, startJobs } from "../../workers/jobs/testing/fixtures.ts";

const failsOnce = ({ attempt }) => (attempt === 1 ? failing() : { body: "done" });

describe.each(DATABASES)("the ops API's jobs on %s", (database) => {
  test("are listed, filtered and counted, and say why they wait", async () => {
    const handler = ({ body }) => (body.bad ? failing() : {});
    const { gate, customer, submit, work, ops } = await startJobs(database, { route: { handler, price: 1 } });
    const [done, backingOff] = [await submit(), await submit({ body: { bad: true } })];
    await work();
    gate.clock.advance("1s");
    const fresh = await submit({}, await gate.customer());
    const ids = async (query) => (await ops(`GET /jobs?${query}`)).json.data.map(({ job_id }) => job_id);

    expect((await ops("GET /jobs")).json.data).toMatchObject([
      { job_id: fresh, waiting_for: "worker", max_attempts: 4 },
      { job_id: backingOff, waiting_for: "backoff", next_attempt_at: "2027-01-15T12:00:30.000Z" },
      { job_id: done, waiting_for: null, customer_id: customer.id, route: "POST /v1/reports" },
    ]);
    expect(await ids(`customer=${customer.id}&status=Queued&type=report&api=shop`)).toEqual([backingOff]);
    expect(await ids("since=2027-01-15T12:00:01Z")).toEqual([fresh]);
    expect([await ids("type=other"), await ids("api=other")]).toEqual([[], []]);
    expect(await ids(`cursor=${(await ops("GET /jobs?limit=2")).json.next_cursor}`)).toEqual([done]);
    expect((await ops("GET /jobs?status=stuck")).status).toBe(400);
    expect((await ops("GET /jobs/counts")).json).toEqual({
      queued: 2,
      running: 0,
      completed: 1,
      failed: 0,
      cancelled: 0,
    });
    expect((await ops(`GET /jobs/counts?customer=${customer.id}`)).json.queued).toBe(1);
  });

  test("show results and errors masked, and a large result only by itself", async () => {
    function handler({ body, attempt, fail }) {
      if (attempt === 1) fail(409, "locked", "Locked.", { token: "t0p" });
      return { body: { password: "hunter2", text: "x".repeat(body.size) } };
    }
    const { submit, poll, work, ops } = await startJobs(database, { route: { handler } });
    const [small, large] = [await submit({ body: { size: 1 } }), await submit({ body: { size: 20_000 } })];
    await work();
    await work("30s");

    expect((await ops("GET /jobs")).json.data).toMatchObject([
      { result: null, result_omitted: true },
      { result: { password: MASK, text: "x" }, result_omitted: false },
    ]);
    const { json, text } = await ops(`GET /jobs/${large}`);
    expect(json.result.text).toHaveLength(20_000);
    expect(text).not.toMatch(/hunter2|t0p/);
    expect((await poll(small)).result.password).toBe("hunter2");
  });

  test("retry skips a wait, and the job is charged as usual", async () => {
    const { customer, submit, poll, work, ops } = await startJobs(database, { route: { handler: failsOnce } });
    const id = await submit();
    await work();
    expect((await ops(`POST /jobs/${id}/retry`)).json).toMatchObject({ status: "queued", waiting_for: "worker" });
    await work();
    expect(await poll(id)).toMatchObject({ status: "completed", attempts: 2 });
    expect((await customer.row()).balance).toBe(65);
    expect((await ops(`GET /jobs/${id}`)).json).toMatchObject({ charged: 35, reserved: null, key: null });
    for (const action of ["retry", "cancel"]) {
      expect((await ops(`POST /jobs/${id}/${action}`)).json.code).toBe("invalid_state");
      expect((await ops(`POST /jobs/job_none/${action}`)).status).toBe(404);
    }
  });

  test("retry gives a failed job exactly one more attempt, free of charge but within its quota", async () => {
    const route = { handler: ({ attempt }) => (attempt < 3 ? failing() : {}), quota: { parcel: 6 } };
    const { customer, submit, poll, work, ops } = await startJobs(database, { route, job: { backoff: [] } });
    const id = await submit();
    await work();
    expect((await ops(`POST /jobs/${id}/retry`)).json).toMatchObject({ finished_at: null, max_attempts: 2 });
    await work();
    await work("1d");
    expect(await poll(id)).toMatchObject({ status: "failed", attempts: 2 });

    const limit = (limit) => ops(`PATCH /customers/${customer.id}`, { body: { quotas: { parcel: { limit } } } });
    await limit(5);
    expect((await ops(`POST /jobs/${id}/retry`)).json.code).toBe("quota_exceeded");
    await limit(6);
    await ops(`POST /jobs/${id}/retry`);
    await work();
    expect(await poll(id)).toMatchObject({ status: "completed", attempts: 3, error: null });
    expect(await customer.row()).toMatchObject({
      balance: 100,
      reserved: 0,
      quotas: { parcel: { active: 6, reserved: 0 } },
    });
  });

  test("retry refuses a job whose request was purged, which only a finished job's can be", async () => {
    const { submit, poll, work, ops } = await startJobs(database, {
      route: { handler: failsOnce },
      job: { backoff: [] },
    });
    const id = await submit({ key: "k" });
    const job = (await ops(`GET /jobs/${id}`)).json;
    expect(job).toMatchObject({ key: "k", reserved: 35, charged: 0 });
    const purge = async () => (await ops(`DELETE /idempotency-keys/${job.operation_id}`)).status;
    expect(await purge()).toBe(409);
    await work();
    expect(await purge()).toBe(200);

    await work();
    expect((await ops(`POST /jobs/${id}/retry`)).json).toMatchObject({
      status: 409,
      detail: expect.stringMatching(/purged/),
    });
    expect((await poll(id)).status).toBe("failed");
  });

  test("retry refuses a failed job that is not safe to rerun", async () => {
    const options = { route: { handler: failsOnce, retrySafe: false }, job: { backoff: [] } };
    const { submit, work, ops } = await startJobs(database, options);
    const id = await submit();
    await work();
    expect((await ops(`GET /jobs/${id}`)).json.retry_safe).toBe(false);
    expect((await ops(`POST /jobs/${id}/retry`)).json).toMatchObject({
      status: 409,
      detail: expect.stringMatching(/retrySafe/),
    });
  });

  test("cancel ends a running job: its signal aborts, and nothing is charged", async () => {
    const { handler, runs, started } = manualHandler();
    const { gate, customer, submit, poll, ops } = await startJobs(database, { route: { handler } });
    const id = await submit();
    await gate.tick();
    await started(1);
    expect((await ops(`POST /jobs/${id}/retry`)).status).toBe(409);
    expect((await ops(`POST /jobs/${id}/cancel`)).json.status).toBe("cancelled");
    expect(runs[0].ctx.signal.aborted).toBe(true);

    runs[0].finish({ body: "late" });
    await gate.idle();
    expect(await poll(id)).toMatchObject({ status: "cancelled", attempts: 1, result: null });
    expect((await ops(`GET /jobs/${id}`)).json.attempt_log[0].finished_at).not.toBeNull();
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 0 });
  });
});

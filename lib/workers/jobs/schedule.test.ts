import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { DATABASES } from "../../testing/gate.ts";
import { failing, manualHandler, startJobs, until } from "./testing/fixtures.ts";

describe.each(DATABASES)("a job on %s", (database) => {
  test("is accepted with its reservation, reports progress, and is charged once on completion", async () => {
    const { handler, runs, started } = manualHandler();
    const { gate, customer, clock, poll, work } = await startJobs(database, { route: { handler } });
    const accepted = await customer.call("POST /v1/reports?year=2026", { key: "k", body: { farm: "A" } });
    const id = accepted.json.job_id;
    const queued = {
      job_id: expect.stringMatching(/^job_/),
      type: "report",
      status: "queued",
      progress: { pct: 0, step: "queued" },
      created_at: "2027-01-15T12:00:00.000Z",
      started_at: null,
      finished_at: null,
      eta_seconds: 30,
      attempts: 0,
      result: null,
      error: null,
    };
    expect(accepted).toMatchObject({ status: 202, headers: { location: `/v1/jobs/${id}`, "x-credits-charged": "0" } });
    expect(accepted.json).toEqual({ ...queued, poll_url: `/v1/jobs/${id}`, estimated_seconds: 30 });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 35 });

    clock.advance("1s");
    await gate.tick();
    await started(1);
    expect(runs[0].ctx).toMatchObject({ body: { farm: "A" }, query: { year: "2026" }, attempt: 1 });
    runs[0].ctx.progress(40, "reading");
    await until(async () => (await poll(id)).progress.pct === 40);
    clock.advance("12s");
    expect(await poll(id)).toMatchObject({ status: "running", progress: { step: "reading" }, eta_seconds: 18 });
    clock.advance("20s");
    expect((await poll(id)).eta_seconds).toBe(0);

    runs[0].finish({ body: { yield: 7 } });
    await gate.idle();
    await work("1h");
    expect(await poll(id)).toEqual({
      ...queued,
      status: "completed",
      progress: { pct: 100, step: "done" },
      started_at: "2027-01-15T12:00:01.000Z",
      finished_at: "2027-01-15T12:00:33.000Z",
      eta_seconds: null,
      attempts: 1,
      result: { yield: 7 },
    });
    const replay = await customer.call("POST /v1/reports?year=2026", { key: "k", body: { farm: "A" } });
    expect(replay).toMatchObject({ status: 202, json: { job_id: id, status: "completed" } });
    expect(replay.headers["idempotent-replayed"]).toBe("true");
    expect(runs).toHaveLength(1);
    expect(await customer.row()).toMatchObject({ balance: 65, reserved: 0 });
  });

  test("is retried after 30 s, 2 min and 10 min, and then fails uncharged", async () => {
    const { gate, customer, submit, poll, work, ops } = await startJobs(database, { route: { handler: failing } });
    const id = await submit();
    await work();
    for (const [i, wait] of [30, 120, 600].entries()) {
      expect(await poll(id)).toMatchObject({ status: "queued", attempts: i + 1, eta_seconds: wait + 30 });
      await work(wait * 1000 - 1);
      expect(await poll(id)).toMatchObject({ attempts: i + 1, eta_seconds: 31, finished_at: null });
      expect((await customer.row()).reserved).toBe(35);
      await work(1);
    }
    await work("1d");

    const job = await poll(id);
    expect(job).toMatchObject({ status: "failed", attempts: 4, eta_seconds: null, result: null });
    expect(job.error).toEqual({ type: "internal_error", message: expect.not.stringContaining("fire") });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 0 });
    expect(gate.logs.filter((line) => line.job_id === id && /fire/.test(line.err?.message))).toHaveLength(4);
    expect((await ops(`GET /jobs/${id}`)).json.attempt_log).toEqual(
      ["12:00:00", "12:00:30", "12:02:30", "12:12:30"].map((time, i) => ({
        number: i + 1,
        node: gate.runtime.node,
        started_at: `2027-01-15T${time}.000Z`,
        finished_at: `2027-01-15T${time}.000Z`,
        error: job.error,
        answer: null,
      })),
    );
  });

  test("keeps one operation ID, and commits only the writes of the attempt that succeeds", async () => {
    const operationIds = new Set();
    function handler({ records, attempt, operationId, fail }) {
      operationIds.add(operationId);
      records.put("reports", `try-${attempt}`, { attempt });
      if (attempt === 1) fail(422, "insufficient_data", "No imagery yet.", { scenes: 0 });
      return { charge: 20 };
    }
    const routes = { "GET /v1/reports": { handler: async ({ records }) => ({ body: await records.list("reports") }) } };
    const { customer, submit, poll, work } = await startJobs(database, { route: { handler }, api: { routes } });
    const id = await submit();
    await work();
    const error = { type: "insufficient_data", message: "No imagery yet.", detail: { scenes: 0 } };
    expect(await poll(id)).toMatchObject({ status: "queued", error });

    await work("30s");
    expect(await poll(id)).toMatchObject({ status: "completed", attempts: 2, error: null });
    expect(operationIds.size).toBe(1);
    expect((await customer.call("GET /v1/reports")).json.data).toEqual([{ attempt: 2 }]);
    expect(await customer.row()).toMatchObject({ balance: 80, reserved: 0 });
  });

  test("has its signal aborted at its type's timeout, and a late result counts for nothing", async () => {
    const { handler, runs } = manualHandler();
    const { customer, submit, poll, work } = await startJobs(database, {
      route: { handler },
      job: { timeout: "20ms" },
    });
    const id = await submit();
    await work();
    expect(runs[0].ctx.signal.reason.name).toBe("TimeoutError");

    runs[0].finish({ body: "late" });
    await work();
    expect(await poll(id)).toMatchObject({ status: "queued", attempts: 1, error: { type: "timeout" }, result: null });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 35 });
    await work("30s");
    expect(runs[1].ctx.attempt).toBe(2);
  });

  test("is retried if a record that it read has changed", async () => {
    const { handler, runs, started } = manualHandler();
    const routes = { "POST /v1/touch": { handler: ({ records }) => void records.put("farms", "a", { by: "call" }) } };
    const { gate, customer, submit, poll } = await startJobs(database, { route: { handler }, api: { routes } });
    const id = await submit();
    await gate.tick();
    await started(1);
    await runs[0].ctx.records.get("farms", "a");
    runs[0].ctx.records.put("farms", "a", { by: "job" });
    await customer.call("POST /v1/touch");
    runs[0].finish({});
    await gate.idle();
    expect(await poll(id)).toMatchObject({ status: "queued", error: { type: "concurrent_update" } });
  });

  test("holds its price and quota while it waits, uses the quota on completion and frees it on failure", async () => {
    const handler = ({ body }) => (body.bad ? failing() : { quota: { parcel: 4 } });
    const route = { handler, price: 10, quota: ({ body }) => ({ parcel: body.parcels }) };
    const { customer, submit, work } = await startJobs(database, { route, job: { backoff: [] } });
    await submit({ body: { parcels: 6 } });
    await submit({ body: { parcels: 3, bad: true } });
    expect((await customer.call("POST /v1/reports", { body: { parcels: 2 } })).json.code).toBe("quota_exceeded");

    await work();
    expect(await customer.row()).toMatchObject({ balance: 90, quotas: { parcel: { active: 4, reserved: 0 } } });
    await submit({ body: { parcels: 6 } });
  });

  test("is refused before the 202 by validation, `check` or a lack of credit, and the key stays free", async () => {
    const check = vi.fn(({ body, fail }) => body.farm === "none" && fail(404, "not_found", "No such farm."));
    const route = { check, price: 60, body: z.object({ farm: z.string() }) };
    const { customer, submit, ops } = await startJobs(database, { route });
    const post = async (key, body) => (await customer.call("POST /v1/reports", { key, body })).status;
    expect([await post("k", {}), await post("k", { farm: "none" })]).toEqual([400, 404]);
    expect((await ops("GET /jobs")).json.data).toEqual([]);

    const id = await submit({ key: "k", body: { farm: "A" } });
    expect(await submit({ key: "k", body: { farm: "A" } })).toBe(id);
    expect(await post("other", { farm: "A" })).toBe(402);
    expect(check).toHaveBeenCalledTimes(2);
  });

  test("is made once by many identical calls at once", async () => {
    const { customer, submit } = await startJobs(database);
    const ids = await Promise.all(Array.from({ length: 20 }, () => submit({ key: "k" })));
    expect(new Set(ids).size).toBe(1);
    expect((await customer.row()).reserved).toBe(35);
  });

  test("can be cancelled by its customer only until it has started", async () => {
    const { customer, submit, poll, work } = await startJobs(database, { route: { handler: failing } });
    const [unwanted, started] = [await submit(), await submit()];
    const cancelled = await customer.call(`POST /v1/jobs/${unwanted}/cancel`);
    expect(cancelled).toMatchObject({ status: 200, json: { status: "cancelled", eta_seconds: null } });

    await work();
    expect((await customer.call(`POST /v1/jobs/${started}/cancel`)).json.code).toBe("invalid_state");
    expect(await poll(unwanted)).toMatchObject({ status: "cancelled", attempts: 0 });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 35 });
  });

  test("is not found by another customer", async () => {
    const { gate, submit, poll } = await startJobs(database);
    const [id, other] = [await submit(), await gate.customer()];
    for (const line of [`GET /v1/jobs/${id}`, `POST /v1/jobs/${id}/cancel`, "GET /v1/jobs/job_%00"]) {
      expect((await other.call(line)).json).toMatchObject({ status: 404, code: "not_found" });
    }
    expect((await poll(id)).status).toBe("queued");
  });
});

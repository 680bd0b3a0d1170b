import { describe, expect, test, vi } from "vitest";
import { DATABASES } from "../../testing/gate.ts";
import { manualHandler, startJobs, until } from "./testing/fixtures.ts";

describe.each(DATABASES)("workers on %s", (database) => {
  async function startManual({ concurrency = 16, route, job } = {}) {
    const { handler, ...manual } = manualHandler();
    const options = { route: { handler, ...route }, job, top: { jobs: { concurrency } } };
    const jobs = await startJobs(database, options);
    /** Ends a run, and lets the worker that it frees take its next job. */
    async function finish(run) {
      const { attempts } = jobs.gate.runtime;
      const [running, begun] = [attempts.size, manual.runs.length];
      run.finish({});
      await until(() => attempts.size < running);
      await jobs.gate.tick();
      await manual.started(begun + 1);
    }
    return { ...jobs, ...manual, finish };
  }
  const submitAll = async (submit, names, from) => {
    for (const name of names) await submit({ body: { name } }, from);
  };
  const names = (runs) => runs.map(({ ctx }) => ctx.body.name);

  test("run no more jobs at once than their concurrency, a customer's oldest first", async () => {
    const { gate, submit, runs, started, finish } = await startManual({ concurrency: 2, route: { price: 0 } });
    await submitAll(submit, "abcd");
    await gate.tick();
    await gate.tick();
    await started(2);
    expect(gate.runtime.attempts.size).toBe(2);
    await finish(runs[0]);
    expect(names(runs)).toEqual(["a", "b", "c"]);
  });

  test("start a job only once its predecessor's records and large result are stored", async () => {
    async function handler({ records }) {
      records.put("totals", "all", ((await records.get("totals", "all")) ?? 0) + 1);
      return { body: "x".repeat(3 * 2 ** 20) };
    }
    const options = { route: { handler, price: 0 }, job: { backoff: [] }, top: { jobs: { concurrency: 1 } } };
    const { gate, submit, poll } = await startJobs(database, options);
    const ids = [await submit(), await submit(), await submit()];
    gate.runtime.loop.start();
    await until(async () => (await poll(ids[2])).finished_at);
    for (const id of ids) expect((await poll(id)).status).toBe("completed");
  });

  test("serve customers in turn, though one's long backlog came first", async () => {
    const { gate, submit, runs, started, finish } = await startManual({ concurrency: 1, route: { price: 0 } });
    await submitAll(submit, "a".repeat(30));
    await gate.tick();
    await started(1);
    await submitAll(submit, "bb", await gate.customer());
    await submitAll(submit, "c", await gate.customer());
    while (runs.length < 7) await finish(runs.at(-1));
    expect(names(runs).join("")).toBe("abcabaa");
  });

  test("do not let a customer whose jobs are slow collect them all", async () => {
    const { gate, submit, runs, started, finish } = await startManual({ concurrency: 4, route: { price: 0 } });
    await submitAll(submit, Array(10).fill("slow"));
    await submitAll(submit, Array(10).fill("quick"), await gate.customer());
    await gate.tick();
    await started(4);
    while (runs.length < 10) await finish(runs.findLast(({ ctx }) => ctx.body.name === "quick"));
    expect(names(runs).filter((name) => name === "slow")).toHaveLength(2);
  });

  test("on two nodes run each job once", async () => {
    const handler = vi.fn(() => ({}));
    const { gate, customer, submit, work, node } = await startJobs(database, { route: { handler, price: 1 } });
    // Two writers in one process would wait for each other's SQLite lock on the same thread.
    const nodes = database === "postgres" ? [gate, await node()] : [gate];
    await Promise.all(Array.from({ length: 40 }, () => submit()));
    for (let round = 0; round < 4; round++) await Promise.all(nodes.map((each) => work(0, each)));
    expect(handler).toHaveBeenCalledTimes(40);
    expect(await customer.row()).toMatchObject({ balance: 60, reserved: 0 });
  });

  test("renew the lease of a job that outlasts it", async () => {
    const { gate, clock, submit, poll, started, node } = await startManual();
    const [id, other] = [await submit(), await node()];
    await gate.tick();
    await started(1);
    for (let i = 0; i < 6; i++) {
      clock.advance("20s");
      await other.tick();
      await gate.tick();
    }
    expect(await poll(id)).toMatchObject({ status: "running", attempts: 1, error: null });
  });

  test("resume a stalled node's job elsewhere, and the stale worker stores and charges nothing", async () => {
    const { gate, customer, clock, submit, poll, work, runs, started, node } = await startManual();
    const [id, other] = [await submit(), await node()];
    await gate.tick();
    await started(1);
    await work("30s", other);
    expect(await poll(id)).toMatchObject({ status: "queued", attempts: 1, error: { type: "internal_error" } });
    expect(other.logs).toContainEqual(expect.objectContaining({ job_id: id }));

    clock.advance("30s");
    await other.tick();
    await started(2);
    runs[0].ctx.progress(99, "stale");
    runs[0].finish({ body: "stale" });
    await gate.idle();
    expect(await poll(id)).toMatchObject({ status: "running", progress: { pct: 0 }, result: null });
    runs[1].finish({ body: "current" });
    await other.idle();
    expect(await poll(id)).toMatchObject({ status: "completed", attempts: 2, result: "current" });
    expect(await customer.row()).toMatchObject({ balance: 65, reserved: 0 });
  });

  test("abort an attempt that has lost its lease, and never rerun a job that has a single attempt", async () => {
    const options = { route: { retrySafe: false }, job: { backoff: [] } };
    const { gate, customer, submit, poll, work, runs, started, node } = await startManual(options);
    const [id, other] = [await submit(), await node()];
    await gate.tick();
    await started(1);
    await work("30s", other);
    await work();
    expect(runs).toHaveLength(1);
    expect(runs[0].ctx.signal.aborted).toBe(true);
    expect(await poll(id)).toMatchObject({ status: "failed", attempts: 1 });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 0 });
  });

  test("hand a retrySafe job back in a deploy without using an attempt, and wait for any other", async () => {
    const [safe, unsafe] = [manualHandler(), manualHandler()];
    const routes = { "POST /v1/payouts": { handler: unsafe.handler, job: { type: "payout", backoff: [] } } };
    const { gate, customer, submit, poll, node } = await startJobs(database, {
      route: { handler: safe.handler },
      api: { routes },
    });
    const [report, payout] = [await submit(), (await customer.call("POST /v1/payouts")).json.job_id];
    const old = await node();
    await old.tick();
    await Promise.all([safe.started(1), unsafe.started(1)]);

    const closed = old.close();
    await until(async () => (await poll(report)).status === "queued");
    expect(await poll(report)).toMatchObject({ attempts: 0, error: null });
    expect([safe, unsafe].map(({ runs }) => runs[0].ctx.signal.aborted)).toEqual([true, false]);
    unsafe.runs[0].finish({});
    await closed;
    expect((await poll(payout)).status).toBe("completed");

    await gate.tick();
    await safe.started(2);
    expect(safe.runs[1].ctx.attempt).toBe(1);
  });

  test("finish a job that they were taking as their node began to stop", async () => {
    const { submit, poll, node } = await startJobs(database);
    const [id, old] = [await submit(), await node()];
    const { write } = old.runtime.store;
    const { startJob } = write;
    let closed;
    vi.spyOn(write, "startJob").mockImplementation((args) => {
      closed = old.close();
      return startJob(args);
    });
    await old.tick();
    await closed;
    expect(await poll(id)).toMatchObject({ status: "completed", attempts: 1 });
  });

  test("keep a result through an outage of the store", async () => {
    const { gate, customer, submit, poll, work } = await startJobs(database);
    const id = await submit();
    const { write } = gate.runtime.store;
    const { settleJob } = write;
    vi.spyOn(write, "settleJob")
      .mockRejectedValueOnce(new Error("The store is down"))
      .mockImplementationOnce((args) => settleJob(args).then(() => Promise.reject(new Error("The answer was lost"))));
    await work();
    expect(await poll(id)).toMatchObject({ status: "completed", attempts: 1 });
    expect(await customer.row()).toMatchObject({ balance: 65, reserved: 0 });
  });

  test.each([
    ["is no longer a job", { route: { job: undefined } }],
    ["has left the config with its API", { api: { name: "other" } }],
  ])("fail a job whose route %s, uncharged", async (_, changes) => {
    const { customer, submit, poll, work, node } = await startJobs(database);
    const id = await submit();
    await work(0, await node(changes));
    expect(await poll(id)).toMatchObject({ status: "failed", attempts: 1, error: { type: "not_found" } });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 0 });
  });
});

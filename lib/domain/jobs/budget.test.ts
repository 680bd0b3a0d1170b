import { describe, expect, test, vi } from "vitest";
import { connect } from "../../../db/connection.ts";
import { MIB } from "../../base/util/units.ts";
import { FLOOD_ROWS } from "../../runtime/log/request-log.ts";
import { DATABASES, startGate } from "../../testing/gate.ts";
import { tally, times } from "../../testing/http.ts";
import { MAX_FAILED_BYTES } from "./budget.ts";

const routes = {
  "POST /fine": { price: 1, job: { type: "fine", backoff: [] }, handler: () => ({}) },
  "POST /refused": {
    price: 1,
    retrySafe: true,
    job: { type: "refused", backoff: [] },
    handler: () => ({ status: 422 }),
  },
};
routes["POST /recoverable"] = { recover: () => undefined, handler: () => ({ status: 422 }) };
const textOf = (bytes) => ({ text: "x".repeat(bytes) });

describe.each(DATABASES)("on %s", (database) => {
  async function open(jobs) {
    const gate = await startGate({ apis: [{ name: "shop", mount: "/", routes }], jobs }, { database });
    async function sql(statement) {
      const connection = await connect(gate.runtime.location, "write");
      await connection.begin();
      const rows = await connection.execute(statement, []);
      await connection.commit();
      await connection.close();
      return rows[0]?.[0];
    }
    async function work() {
      for (let pass = 0; pass < 2; pass++) {
        await gate.tick();
        await gate.idle();
      }
    }
    return { gate, sql, work, customer: await gate.customer({ balance: 100 }) };
  }

  test("past its share of unfinished jobs, only that customer's new ones are refused, until some end", async () => {
    const { gate, customer, sql, work } = await open({ maxQueued: "1MB" });
    const submit = (key, bytes = 0.3 * MIB, from = customer) => from.call("POST /fine", { key, body: textOf(bytes) });
    expect(tally(await times(3, (i) => submit(`k${i}`)))).toEqual({ 202: 3 });
    const stored = await sql("select count(distinct body_id) from body_parts");

    const { status, json, headers } = await submit("late");
    expect([status, json.share, json.resource, headers["retry-after"]]).toEqual([503, "customer", "queued_jobs", "1"]);
    expect(await sql("select count(distinct body_id) from body_parts")).toBe(stored);
    expect((await customer.row()).reserved).toBe(3);
    expect((await submit("k0")).status).toBe(202);
    expect((await submit("any size", 2 * MIB, await gate.customer({ balance: 1 }))).status).toBe(202);

    const [owner] = (await gate.ops(`GET /shares?customer=${customer.id}`)).json.owners;
    expect([owner.refused, Math.round((10 * owner.queued_bytes) / MIB)]).toEqual([1, 9]);
    expect((await gate.ops("GET /metrics")).text).toContain('refusals_total{api="shop",resource="queued_jobs"} 1\n');
    await work();
    const { explanation } = (await gate.ops(`GET /requests/${headers["x-request-id"]}`)).json;
    expect(explanation).toContain("The customer's share of the store's room for unfinished jobs was full.");
    expect((await submit("late")).status).toBe(202);
  });

  test("refusals at a full share get no more log rows than other refusals", async () => {
    const { customer, sql, work } = await open({ maxQueued: "1KB" });
    const calls = await times(FLOOD_ROWS + 11, () => customer.call("POST /fine"));
    await work();
    expect(tally(calls)).toEqual({ 202: 1, 503: FLOOD_ROWS + 10 });
    expect(await sql("select count(*) from requests where status = 503")).toBe(FLOOD_ROWS);
  });

  test("a large body that was stored for recover goes when its call is refused", async () => {
    const { customer, sql, work } = await open();
    expect((await customer.call("POST /recoverable", { key: "k", body: textOf(MIB) })).status).toBe(422);
    expect(await sql("select count(distinct body_id) from body_parts")).toBe(1);
    await vi.waitFor(async () => {
      await work();
      expect(await sql("select count(distinct body_id) from body_parts")).toBe(0);
    }, 10_000);
  });

  test("failed jobs' bodies level off: the oldest go, their keys still replay, and the newest can be retried", async () => {
    const { gate, customer, sql, work } = await open();
    // As if earlier failures had left room for three more.
    const earlier = MAX_FAILED_BYTES - MIB;
    await sql(`update customers set failed_bytes = ${earlier}`);
    const submit = (key, bytes = 0.3 * MIB) => customer.call("POST /refused", { key, body: textOf(bytes) });
    const ids = [];
    for (let i = 0; i < 6; i++) {
      ids.push((await submit(`k${i}`)).json.job_id);
      gate.clock.advance("1s");
      await work();
      expect(await sql("select count(distinct body_id) from body_parts")).toBe(Math.min(i + 1, 3));
    }

    expect((await submit("k0")).json.job_id).toBe(ids[0]);
    expect((await submit("k0", 10)).status).toBe(422);
    const retries = [await gate.ops(`POST /jobs/${ids[2]}/retry`), await gate.ops(`POST /jobs/${ids[3]}/retry`)];
    expect(retries.map(({ status }) => status)).toEqual([409, 200]);
    expect(retries[0].json.detail).toContain("dropped to make room");
    await work();

    // One that cannot fit loses its own request too.
    await submit("huge", 2 * MIB);
    await work();
    expect(await sql("select count(distinct body_id) from body_parts")).toBe(0);
    await submit("last");
    await work();
    gate.clock.advance("31d");
    await work();
    expect(await customer.row()).toMatchObject({ queuedBytes: 0, failedBytes: earlier });
  });
});

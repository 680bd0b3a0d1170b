import { describe, expect, test } from "vitest";
import { DAY } from "../../base/util/time.ts";
import { DATABASES } from "../../testing/gate.ts";
import { failing, startJobs } from "./testing/fixtures.ts";

const keeping = (jobs) => ({ contract: { extends: "standard", jobs } });

describe.each(DATABASES)("how long a job is kept on %s", (database) => {
  test("a job and its key last 180 days, to the millisecond", async () => {
    const api = keeping({ keep: "180d", ttl: "180d" });
    const { gate, customer, clock, submit, poll, work, ops } = await startJobs(database, { api });
    const id = await submit({ key: "k" });
    await work();

    await work(180 * DAY - 1);
    expect((await poll(id)).status).toBe("completed");
    expect(await submit({ key: "k" })).toBe(id);
    const other = await customer.call("POST /v1/reports", { key: "k", body: { other: true } });
    expect(other.json.code).toBe("idempotency_key_reused");

    clock.advance(1);
    expect((await poll(id)).code).toBe("not_found");
    expect((await ops(`GET /jobs/${id}`)).status).toBe(404);
    expect((await ops("GET /jobs")).json.data).toEqual([]);
    expect(await submit({ key: "k" })).not.toBe(id);
    await work();
    expect(await gate.runtime.store.lookup.jobInFull({ id })).toBeUndefined();
    expect((await customer.row()).balance).toBe(30);
  });

  test("a job outlives a shorter key, which then starts another", async () => {
    const { submit, poll, work } = await startJobs(database, { api: keeping({ keep: "30d", ttl: "24h" }) });
    const first = await submit({ key: "k" });
    await work();
    await work("24h");
    expect(await submit({ key: "k" })).not.toBe(first);
    await work("28d");
    expect((await poll(first)).status).toBe("completed");
  });

  test("an unfinished job and its key do not expire, and a late result can still be fetched", async () => {
    const route = { handler: ({ attempt }) => (attempt === 1 ? failing() : { body: "done" }) };
    const options = { api: keeping({ keep: "1h", ttl: "1h" }), route, job: { backoff: ["30d"] } };
    const { submit, poll, work } = await startJobs(database, options);
    const id = await submit({ key: "k" });
    await work();
    await work("29d");
    expect(await submit({ key: "k" })).toBe(id);
    expect(await poll(id)).toMatchObject({ status: "queued", attempts: 1 });

    await work("1d");
    await work("59m");
    expect((await poll(id)).result).toBe("done");
    await work("1m");
    expect((await poll(id)).code).toBe("not_found");
  });
});

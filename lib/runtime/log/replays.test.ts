import { describe, expect, test, vi } from "vitest";
import { StoreError } from "../../store/protocol.ts";
import { startDesk } from "../../testing/desk.ts";
import { DATABASES, startGate } from "../../testing/gate.ts";

describe.each(DATABASES)("on %s", (database) => {
  async function start() {
    const desk = await startDesk(database);
    const ids = {};
    for (const key of ["a", "b", "c"]) ids[key] = (await desk.lookUp(await desk.order(key))).operation_id;
    const counts = () =>
      Promise.all(Object.values(ids).map(async (id) => (await desk.get(`/idempotency-keys/${id}`)).replays));
    return { ...desk, counts };
  }

  test("replays are counted on their operations, by every node", async () => {
    const { order, counts, shared, acme } = await start();
    const other = await startGate({ routes: { "POST /orders": { handler: () => ({}) } }, plans: { free: {} } }, shared);
    for (const key of "aabab") await order(key);
    await other.call("POST /orders", { key: "a", body: {}, headers: acme.headers });
    await other.close();
    expect(await counts()).toEqual([4, 2, 0]);
  });

  test("a key whose answer was not stored has none", async () => {
    const huge = { handler: () => ({ body: new Uint8Array(11 * 2 ** 20) }) };
    const { acme, get, lookUp } = await startDesk(database, { routes: { "POST /huge": huge } });
    const first = await acme.call("POST /huge", { key: "k" });
    expect((await acme.call("POST /huge", { key: "k" })).json.code).toBe("result_not_stored");
    expect(await get(`/idempotency-keys/${(await lookUp(first)).operation_id}`)).toMatchObject({ replays: 0 });
  });

  test.each([
    ["failed", false],
    ["went unacknowledged", true],
  ])("they count once when their first write %s", async (_, committed) => {
    const { order, counts, runtime } = await start();
    for (const key of "aab") await order(key);
    await runtime.log.flush(false);
    const { appendLog } = runtime.store.write;
    vi.spyOn(runtime.store.write, "appendLog").mockImplementationOnce(async (batch) => {
      expect(batch.replays).toHaveLength(2);
      if (committed) await appendLog(batch);
      throw new StoreError("The connection broke", committed);
    });
    await expect(runtime.log.flush()).rejects.toThrow("The connection broke");
    expect(await counts()).toEqual([2, 1, 0]);
  });
});

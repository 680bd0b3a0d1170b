import { createHash } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { idOf, startDesk } from "../../testing/desk.ts";
import { DATABASES } from "../../testing/gate.ts";
import { createWriter } from "../commit.ts";

const DROP = { act: "drop" };

/** A desk with one key in each state. */
async function withEveryKind(database) {
  const desk = await startDesk(database);
  const { order, acme, get, waiting } = desk;
  await order("completed");
  await order("released", { act: 400 });
  await order("held", DROP);
  await acme.call("POST /safe", { key: "retryable", body: DROP });
  await acme.call("POST /publish", { key: "once", body: { product: "p" } });
  await acme.call("POST /reports", { key: "job", body: {} });
  await order(undefined);
  void order("running", { act: "wait" });
  await vi.waitUntil(() => waiting.length === 1, { timeout: 10_000 });
  const idByKey = Object.fromEntries((await get("/idempotency-keys")).data.map(({ key, id }) => [key, id]));
  const keys = async (query = "") => (await get(`/idempotency-keys?${query}`)).data.map(({ key }) => key).join(" ");
  return { ...desk, idByKey, keys };
}

describe.each(DATABASES)("on %s", (database) => {
  test("the list has what is bound to a key, by each filter, until it expires", async () => {
    const { keys, acme, clock, idByKey, ops } = await withEveryKind(database);
    const all = "running job once retryable held released completed";
    const expected = {
      [`api=shop&customer=${acme.id}&since=2027-01-15`]: all,
      "customer=cus_other": "",
      "until=2027-01-15": "",
      "key=held": "held",
      "route=POST+/safe": "retryable",
      "status=202": "job",
      "state=completed": "job once completed",
      ...Object.fromEntries(["running", "held", "retryable", "released"].map((state) => [`state=${state}`, state])),
    };
    for (const [query, found] of Object.entries(expected)) expect(await keys(query), query).toBe(found);

    clock.advance("25h");
    expect(await keys()).toBe("running job once held");
    for (const [key, id] of Object.entries(idByKey)) {
      expect((await ops(`GET /idempotency-keys/${id}`)).status, key).toBe(
        /running|job|once|held/.test(key) ? 200 : 404,
      );
    }
  });

  test("one key shows its counts, its masked bodies and its calls", async () => {
    const { order, acme, get, lookUp } = await startDesk(database);
    const body = { name: "Ada", password: "hunter2" };
    const calls = [await order("k", body), await order("k", body), await order("k", body), await order("k")];
    const key = await get(`/idempotency-keys/${(await lookUp(calls[0])).operation_id}`);

    const masked = { body: { text: JSON.stringify({ name: "Ada", password: "••••••" }, null, 2) } };
    expect(key).toMatchObject({
      key: "k",
      scope_hash: createHash("sha256").update(`k:${acme.id}`).digest("hex"),
      state: "completed",
      replays: 2,
      conflicts: 1,
      expires_at: "2027-01-16T12:00:00.000Z",
      stored_request: { method: "POST", path: "/orders", ...masked },
      stored_answer: { status: 201, ...masked },
      ledger: [{ kind: "charge", amount: -2 }],
      timeline: calls.map((call) => ({ id: idOf(call) })),
    });
  });

  test("a purged key runs and is charged again, and what is unfinished is spared", async () => {
    const { ops, idByKey, order, acme, ids, get, keys } = await withEveryKind(database);
    const purge = (key) => ops(`DELETE /idempotency-keys/${idByKey[key]}`);
    for (const [key, why] of Object.entries({ running: "Wait", held: "Resolve", job: "Cancel" })) {
      expect((await purge(key)).json).toMatchObject({ code: "invalid_state", detail: expect.stringContaining(why) });
    }
    const { balance } = await acme.row();
    expect([(await purge("completed")).status, (await purge("once")).status]).toEqual([200, 200]);
    expect((await purge("completed")).status).toBe(404);
    expect((await get(`/idempotency-keys/${idByKey.completed}`)).status).toBe(404);
    expect(await keys("state=completed")).toBe("job");

    const [request] = await ids(`/requests?operation=${idByKey.completed}`);
    expect(await get(`/requests/${request}`)).toMatchObject({ charged: 2, stored_request: null, stored_answer: null });
    expect((await order("completed")).headers["x-credits-charged"]).toBe("2");
    await acme.call("POST /publish", { body: { product: "p" } });
    expect((await acme.row()).balance).toBe(balance - 7);
  });

  test("a held key is resolved once, either way", async () => {
    const { ops, order, acme, lookUp, backend } = await startDesk(database);
    async function hold(key) {
      const { operation_id: id } = await lookUp(await order(key, DROP));
      return (body) => ops(`POST /idempotency-keys/${id}/resolve`, { body });
    }
    const [paid, free, rerun] = [await hold("paid"), await hold("free"), await hold("rerun")];
    expect((await paid({ state: "failed" })).json.fields[0].field).toBe("state");
    expect((await paid({ state: "completed" })).json.fields[0].field).toBe("status");

    const completion = { state: "completed", status: 201, body: { id: 7 }, charge: true };
    const raced = await Promise.all([paid(completion), paid(completion)]);
    expect(raced.map(({ status }) => status).sort()).toEqual([200, 409]);
    await free({ state: "completed", status: 204, charge: false });
    expect((await rerun({ state: "retryable" })).json).toMatchObject({ state: "retryable", reserved: null });
    expect(await acme.row()).toMatchObject({ balance: 9998, reserved: 0 });

    expect(await order("paid", DROP)).toMatchObject({ status: 201, json: { id: 7 } });
    expect(await order("free", DROP)).toMatchObject({ status: 204, text: "" });
    await order("rerun", DROP);
    expect(backend.runs).toHaveLength(4);
  });

  test("a resolved answer keeps every digit, or is refused", async () => {
    const { ops, order, lookUp } = await startDesk(database);
    const path = `POST /idempotency-keys/${(await lookUp(await order("k", DROP))).operation_id}/resolve`;
    const text = '{"id":9007199254740993}';
    const rounded = await ops(path, { body: `{"state":"completed","status":201,"body":${text}}` });
    expect(rounded.json.detail).toContain("raw_body");
    await ops(path, { body: { state: "completed", status: 201, raw_body: text } });
    expect(await order("k", DROP)).toMatchObject({ text, headers: { "content-type": "application/json" } });
  });

  test("a purge in bulk counts first, and spares what is unfinished, held or `once`", async () => {
    const { ops, keys } = await withEveryKind(database);
    const purge = async (body) => (await ops("POST /idempotency-keys/purge", { body })).json;
    for (const filter of [undefined, {}, { api: " " }, { colour: "red" }])
      expect((await purge({ filter })).status).toBe(400);
    expect((await purge({ filter: { api: "shop" }, dry_run: true })).count).toBe(3);
    expect((await purge({ filter: { state: "held" } })).count).toBe(0);
    expect((await purge({ filter: { api: "shop", status: 201 } })).count).toBe(1);
    expect((await purge({ filter: { since: "2027-01-15" } })).count).toBe(2);
    expect(await keys()).toBe("running job once held");
  });

  test("an outage's keys are resolved in batches, each audited, and a repeat of the call is replayed", async () => {
    const routes = { "POST /orders": { price: 2, handler: () => ({ status: 502 }) } };
    const contract = { extends: "standard", endings: { answers: [{ status: [502], state: "uncertain" }] } };
    const { ops, order, acme, customer, get } = await startDesk(database, { routes, contract });
    await Promise.all(Array.from({ length: 260 }, (_, i) => order(`k${i}`)));
    const other = await customer({ balance: 2 });
    await other.call("POST /orders", { key: "k" });

    const body = { filter: { customer: acme.id }, state: "retryable" };
    const resolve = async (more, key) =>
      (await ops("POST /idempotency-keys/resolve", { key, body: { ...body, ...more } })).json;
    expect((await resolve({ state: "completed" })).status).toBe(400);
    expect((await resolve({ filter: { state: "completed" } })).count).toBe(0);
    expect((await resolve({ dry_run: true })).count).toBe(260);
    expect([(await resolve({}, "once")).count, (await resolve({}, "once")).count]).toEqual([260, 260]);
    expect([(await acme.row()).reserved, (await other.row()).reserved]).toEqual([0, 2]);
    expect((await get("/audit")).data.map(({ after }) => after.count)).toEqual([10, 250]);
  });

  test("a key that stops matching after it was listed is left alone", async () => {
    const { runtime, clock, order, get } = await startDesk(database);
    await order("k");
    const now = clock.now();
    const listed = { filter: { purgeable: true }, scan: { limit: 9, reach: 9 }, now };
    const { rows: targets } = await runtime.store.report.findBulkTargets(listed);
    const args = { action: "purge", filter: { state: "retryable", purgeable: true }, targets, count: 0, now };
    const author = { actor: { id: "usr_1", name: "Sam", role: "operator" }, action: "idempotency_key.bulk_purge" };
    const result = await createWriter(runtime, author).commit("changeKeys", args);
    expect([targets.length, result.count, (await get("/idempotency-keys")).data.length]).toEqual([1, 0, 1]);
  });
});

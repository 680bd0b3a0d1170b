import { describe, expect, test } from "vitest";
import { DATABASES } from "../testing/gate.ts";
import { idOf, startPortal } from "./testing/fixtures.ts";

describe.each(DATABASES)("on %s", (database) => {
  async function start() {
    const gate = await startPortal({ database });
    const acme = await gate.customer();
    const order = (key, body) => {
      gate.clock.advance(1);
      return acme.call("POST /orders", { key, body });
    };
    return { ...gate, acme, order, session: await gate.signIn(acme) };
  }

  test("the portal and the builtin explain a request alike, with a conflict's changed field", async () => {
    const { acme, order, session, ops } = await start();
    const first = await order("k", { item: "tea", at: 1 });
    const conflict = await order("k", { item: "tea", at: 2 });
    const { json } = await session(`GET /requests/${idOf(conflict)}`);
    expect(json).toMatchObject({
      outcome: "conflict",
      charged: 0,
      diff: [{ path: "body.at", before: 1, after: 2 }],
      first_request_id: idOf(first),
      timeline: [{ id: idOf(first), charged: 2 }, { id: idOf(conflict) }],
      explanation: (await ops(`GET /requests/${idOf(conflict)}`)).json.explanation,
    });
    expect((await acme.call(`GET /v1/requests/${idOf(conflict)}`)).json).toEqual(json);

    const page = (await acme.call("GET /v1/requests?route=POST+/orders&limit=1")).json;
    const next = (await acme.call(`GET /v1/requests?route=POST+/orders&cursor=${page.next_cursor}`)).json;
    expect([...page.data, ...next.data].map(({ id }) => id)).toEqual([idOf(conflict), idOf(first)]);
    expect((await acme.call("GET /v1/requests?status=4xx")).json.data).toMatchObject([{ id: idOf(conflict) }]);
    expect((await acme.call("GET /v1/requests?colour=red")).status).toBe(400);
  });

  test("whatever is pasted finds its requests: an ID, a key that another customer uses too, or an error", async () => {
    const { acme, order, session, customer, ops } = await start();
    const first = await order("order-1", { at: 1 });
    const conflict = await order("order-1", { at: 2 });
    await (await customer()).call("POST /orders", { key: "order-1" });
    const job = await acme.call("POST /reports", { body: {} });
    await ops(`DELETE /api-keys/${acme.apiKeyId}`);
    const revoked = await order("order-2", {});
    async function search(text) {
      const { matched_by, data, notice } = (await session(`GET /search?q=${encodeURIComponent(text)}`)).json;
      return notice ?? [matched_by, ...data.map(({ id }) => id)];
    }
    expect(await search(` "${idOf(first).toLowerCase()}"\n`)).toEqual(["id", idOf(first)]);
    expect(await search(revoked.text)).toEqual(["id", idOf(revoked)]);
    expect(await search(job.json.poll_url)).toEqual(["id", idOf(job)]);
    expect(await search("Idempotency-Key: order-1")).toEqual(["key", idOf(conflict), idOf(first)]);
    expect(await search("Error: 401 This API key has been revoked.")).toEqual(["error", idOf(revoked)]);
    expect(await search("idempotency_key_reused")).toEqual(["error", idOf(conflict)]);
    expect(await search("nothing of the kind")).toMatch(/^No recent request/);
    expect(await search(`req_${"0".repeat(26)}`)).toMatch(/no record of that request.* kept for 30/);
  });

  test("it points out a new key on each attempt, retries with none, and a field that changes, and nothing else", async () => {
    const { acme, order, session, clock } = await start();
    await order("a", { item: "tea" });
    await order("a", { item: "tea" });
    await order("b", { item: "milk" });
    for (const _ of [1, 2]) await acme.call("GET /quotes");
    expect((await session("GET /retry-bugs")).json.data).toEqual([]);

    const second = await order("c", { item: "tea" });
    const third = await order("d", { item: "tea" });
    for (const _ of [1, 2]) await order(undefined, { item: "jam" });
    await order("b", { item: "milk", sent_at: 2 });
    expect((await session("GET /retry-bugs")).json.data).toMatchObject([
      { type: "new_key_per_attempt", route: "POST /orders", calls: 2, request_id: idOf(third) },
      { type: "no_key", calls: 1 },
      { type: "changing_field", cause: expect.stringContaining("`body.sent_at`") },
    ]);
    const { retry_bug: bug } = (await session(`GET /requests/${idOf(third)}`)).json;
    expect(bug).toMatchObject({ type: "new_key_per_attempt", calls: 1, repeated_request_id: idOf(second) });
    for (const item of ["tea", "coffee"]) {
      expect((await session(`GET /requests/${idOf(await order("d", { item }))}`)).json.retry_bug).toBeNull();
    }
    clock.advance("11h");
    expect((await session(`GET /requests/${idOf(await order("e", { item: "tea" }))}`)).json.retry_bug).toBeNull();
  });
});

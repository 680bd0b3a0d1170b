import { describe, expect, test } from "vitest";
import { idOf, startDesk } from "../../testing/desk.ts";
import { DATABASES } from "../../testing/gate.ts";

async function desk(database) {
  const started = await startDesk(database, {}, { webhooks: { allowHosts: ["127.0.0.1"] } });
  const search = (text) => started.get(`/search?${new URLSearchParams({ q: text })}`);
  const hits = async (text) => (await search(text)).data.map(({ type, id }) => `${type} ${id}`);
  return { ...started, search, hits };
}

describe.each(DATABASES)("on %s", (database) => {
  test("hits are paged like any list", async () => {
    const { customer, acme, get } = await desk(database);
    const twin = await customer({ name: "Acme" });
    const first = await get("/search?q=Acme&limit=1");
    const second = await get(`/search?q=Acme&limit=1&cursor=${first.next_cursor}`);
    expect([first.has_more, second.has_more]).toEqual([true, false]);
    expect([...first.data, ...second.data].map(({ id }) => id).sort()).toEqual([acme.id, twin.id]);
  });

  test("any ID is found, however it was pasted", async () => {
    const { acme, order, lookUp, hits, search } = await desk(database);
    const request = await lookUp(await order("k"));
    const job = await acme.call("POST /reports", { body: {} });
    const ids = {
      request: request.id,
      idempotency_key: request.operation_id,
      job: job.json.job_id,
      customer: acme.id,
      api_key: acme.apiKeyId,
      ledger_entry: request.ledger[0].id,
    };
    for (const [type, id] of Object.entries(ids)) {
      for (const pasted of [id, ` "${id}",\n`, id.toLowerCase(), id.toUpperCase(), `Error\\n${id}.`, `\u200b${id}`]) {
        expect((await hits(pasted))[0], pasted).toBe(`${type} ${id}`);
      }
    }
    expect((await search(request.id)).data).toMatchObject([{ label: "POST /orders", customer_name: "Acme" }]);

    const conflict = await order("k", { other: true });
    expect(await hits(conflict.text)).toContain(`request ${idOf(conflict)}`);
    const unkeyed = await lookUp(await order(undefined));
    expect(await hits(unkeyed.operation_id)).toEqual([`request ${unkeyed.id}`]);
  });

  test("a webhook is found by each of its IDs, and an operator's change by its request's", async () => {
    const { acme, ops, backend, hits, ids, get } = await desk(database);
    const body = { url: backend.url, events: ["job.cancelled"] };
    const created = await ops(`POST /customers/${acme.id}/webhooks`, { body });
    const [audit] = await ids("/audit");
    await acme.call(`POST ${(await acme.call("POST /reports", { body: {} })).json.poll_url}/cancel`);
    const [delivery] = (await get("/webhook-deliveries")).data;

    expect(await hits(created.json.id)).toEqual([`webhook_endpoint ${created.json.id}`]);
    for (const id of [delivery.id, delivery.event_id])
      expect(await hits(id)).toEqual([`webhook_delivery ${delivery.id}`]);
    for (const id of [audit, idOf(created)]) expect(await hits(id)).toEqual([`audit_entry ${audit}`]);
  });

  test("an idempotency key is found for each customer that used it", async () => {
    const { order, customer, hits, lookUp } = await desk(database);
    const other = await customer({ balance: 2 });
    const calls = [await order("Order 7"), await other.call("POST /orders", { key: "Order 7" })];
    const expected = await Promise.all(
      calls.map(async (call) => `idempotency_key ${(await lookUp(call)).operation_id}`),
    );
    for (const pasted of [
      "Order 7",
      " “Order 7” ",
      '{"idempotency_key": "Order 7"}',
      "-H 'Idempotency-Key: Order 7'",
    ]) {
      expect(await hits(pasted), pasted).toEqual(expected.toReversed());
    }
    expect(await hits("order 7")).toEqual([]);
  });

  test("a customer is found by its name or external ID, an exact match first", async () => {
    const { acme, customer, hits } = await desk(database);
    const labs = await customer({ name: "Acme Labs", externalId: "org-42" });
    const emile = await customer({ name: "Émile 100%" });
    expect(await hits("Acme")).toEqual([`customer ${acme.id}`, `customer ${labs.id}`]);
    expect(await hits(" 'ORG-42' ")).toEqual([`customer ${labs.id}`]);
    expect(await hits("émile")).toEqual([`customer ${emile.id}`]);
    expect(await hits("%")).toEqual([`customer ${emile.id}`]);
    expect(await hits('  ""  ')).toEqual([]);
  });

  test("a charge is found for good, and another old ID is said to be past retention", async () => {
    const { order, lookUp, tick, clock, search, hits } = await desk(database);
    const [charged, replay] = [await lookUp(await order("k")), await order("k")];
    await tick();
    clock.advance("400d");
    await tick();
    expect(await hits(charged.id)).toEqual([`request ${charged.id}`]);
    expect(await hits(charged.operation_id)).toEqual([`request ${charged.id}`]);
    expect(await search(idOf(replay))).toMatchObject({ data: [], notice: { reason: "past_retention" } });
  });
});

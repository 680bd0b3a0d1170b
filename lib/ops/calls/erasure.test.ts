import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { dumpDatabase } from "../../../e2e/support/services.ts";
import { ROWS_AT_ONCE } from "../../domain/erasure/passes.ts";
import { DATABASES, startGate } from "../../testing/gate.ts";
import { startBackend } from "../../testing/http.ts";

const echo = ({ body, records }) => {
  records.put(body.text, body.text, body);
  return { status: 201, body, headers: { "x-echo": body.text } };
};
const shop = {
  name: "shop",
  mount: "/",
  portal: true,
  plans: { free: { grant: 10_000, lowBalance: 9999 } },
  routes: {
    "POST /orders/:id": { price: 2, handler: echo },
    "POST /fails": { handler: ({ body, fail }) => fail(422, "bad", `No good: ${body.text}`, body) },
    "POST /stalls": { price: 1, timeout: "10ms", handler: () => new Promise(() => {}) },
    "POST /reports": { price: 3, job: { type: "report", backoff: [] }, handler: echo },
    "POST /chats": {
      meter: { rates: { words: 0.5 }, estimate: { words: 4 }, label: ({ body }) => body.text },
      handler: ({ body }) => ({ body, usage: { words: 3, [body.text]: 1 } }),
    },
  },
};

/** All that is stored: SQLite's files as they lie on the disk, or what `pg_dump` writes. */
async function storedText({ shared: { data, databaseUrl } }) {
  if (!databaseUrl)
    return readdirSync(data)
      .map((file) => readFileSync(join(data, file), "latin1"))
      .join();
  const dump = await dumpDatabase(databaseUrl);
  return dump.replace(/\\\\x([0-9a-f]+)/g, (_, hex) => Buffer.from(hex, "hex").toString("latin1"));
}

const mentionsOf = (word, text) => [...new Set(text.match(new RegExp(`${word}[-a-z]*`, "g")))].sort();

/** A customer that has done a bit of everything, with `word` in each text that names it or comes from it. */
async function busyCustomer(gate, word, receiver) {
  let sent = 0;
  async function ops(line, body) {
    const answer = await gate.ops(line, { key: `${word}-opskey-${sent++}`, body });
    expect(answer.status, `${line}: ${answer.text}`).toBeLessThan(300);
    return answer.json;
  }
  const details = { email: `${word}-email@example.com`, metadata: { [`${word}-field`]: 1 } };
  const { id } = await ops("POST /customers", { name: `${word}-name`, external_id: `${word}-former`, ...details });
  await ops(`PATCH /customers/${id}`, { name: `${word}-renamed`, external_id: `${word}-external`, ...details });
  const { secret } = await ops(`POST /customers/${id}/api-keys`, { name: `${word}-apikey` });
  await ops(`POST /customers/${id}/webhooks`, { url: `${receiver.url}/${word}-hook`, events: ["job.completed"] });
  await ops(`POST /customers/${id}/portal-links`, { user: `${word}-user` });
  const call = (line, key, text, more) =>
    gate.call(line, {
      key: `${word}-${key}`,
      body: { text: `${word}-${text}`, ...more },
      headers: { authorization: `Bearer ${secret}` },
    });

  const order = await call(`POST /orders/${word}-path?q=${word}-query`, "key", "body", {
    more: `${word}-large `.repeat(20_000),
  });
  await call("POST /fails", "failed", "error");
  for (const label of ["label", "other"]) await call("POST /chats", label, label);
  await call("POST /chats", "label", "conflict");
  await call("POST /reports", "job", "result");
  await call("POST /stalls", "held", "stalled");
  await vi.waitFor(async () => {
    await gate.tick();
    expect((await gate.ops(`GET /webhook-deliveries?customer=${id}&status=delivered`)).json.data).toHaveLength(1);
  }, 20_000);

  const keyWith = async (key) => (await gate.ops(`GET /idempotency-keys?key=${word}-${key}`)).json.data[0].id;
  await ops(`POST /idempotency-keys/${await keyWith("held")}/resolve`, {
    state: "completed",
    status: 201,
    body: `${word}-resolved`,
  });
  await ops("POST /idempotency-keys/purge", { filter: { key: `${word}-failed` } });
  await ops(`POST /operations/${await keyWith("key")}/refund`, { amount: 1, note: `${word}-refund` });
  await ops(`POST /customers/${id}/credits`, { amount: 5, note: `${word}-note`, reference: `${word}-reference` });
  return { id, call, requestId: order.headers["x-request-id"] };
}

const disable = (gate, id) => gate.ops(`PATCH /customers/${id}`, { body: { disabled: true } });

describe.each(DATABASES)("on %s", (database) => {
  test("erasure leaves none of a customer's text, all of another's, and books that add up", async () => {
    const receiver = await startBackend((request, response) => response.end(request.url));
    const gate = await startGate({ apis: [shop], webhooks: { allowHosts: ["127.0.0.1"] } }, { database });
    const { ops } = gate;
    await busyCustomer(gate, "stayer", receiver);
    const { id, call, requestId } = await busyCustomer(gate, "leaver", receiver);
    const books = async () => {
      const [statement] = (await ops(`GET /statements?customer=${id}`)).json.data;
      const entries = (await ops(`GET /customers/${id}/ledger`)).json.data;
      return [statement.amount_due, statement.charged, entries.map(({ id, amount, cost }) => [id, amount, cost])];
    };
    const [booksBefore, before] = [await books(), await storedText(gate)];
    const kinds =
      "name former external email field apikey hook user path query key body large conflict error label result note reference";
    const missing = (word, text) => kinds.split(" ").filter((kind) => !text.includes(`${word}-${kind}`));
    expect(missing("leaver", before)).toEqual([]);

    await disable(gate, id);
    expect((await call("POST /orders/leaver-late", "late", "late")).status).toBe(401);
    expect((await ops(`POST /customers/${id}/erase`)).json).toMatchObject({ id, finished: true });

    const after = await storedText(gate);
    expect(mentionsOf("leaver", after)).toEqual([]);
    expect(missing("stayer", after)).toEqual([]);
    expect(await books()).toEqual(booksBefore);
    expect((await ops("GET /check")).json).toMatchObject({ ok: true });
    expect((await ops(`GET /requests/${requestId}`)).json).toMatchObject({
      charged: 2,
      explanation: expect.stringMatching(/^Erased\./),
    });
    expect((await ops(`GET /audit?customer=${id}&action=credit.grant`)).json.data).toMatchObject([
      { after: { amount: 5 } },
    ]);

    for (const [line, body] of [
      [`PATCH /customers/${id}`, { disabled: false }],
      [`POST /customers/${id}/api-keys`, {}],
      [`POST /customers/${id}/webhooks`, { url: receiver.url, events: ["job.failed"] }],
      [`POST /customers/${id}/credits`, { amount: 5, note: "Again", reference: "leaver-reference" }],
    ]) {
      expect((await ops(line, { body })).text, line).toContain("has been erased");
    }
    expect((await ops(`POST /customers/${id}/erase`)).json.finished).toBe(true);
    expect((await ops("GET /audit?action=customer.erase")).json.data).toHaveLength(1);
  }, 60_000);

  test("only a disabled customer with nothing held or unfinished can be erased", async () => {
    const gate = await startGate(shop, { database });
    const { id, call } = await gate.customer();
    const erase = async () => (await gate.ops(`POST /customers/${id}/erase`)).text;
    const job = (await call("POST /reports", { body: { text: "a" } })).json.job_id;
    await call("POST /stalls", { key: "a" });
    await gate.idle();
    expect(await erase()).toContain("Disable this customer first");
    await disable(gate, id);
    expect(await erase()).toContain(`${job} is still queued`);
    await gate.ops(`POST /jobs/${job}/cancel`);
    expect(await erase()).toContain("is still held");
    await gate.ops("POST /idempotency-keys/resolve", { body: { filter: { customer: id }, state: "retryable" } });
    expect(await erase()).toContain('"finished":true');
  });

  test("another node finishes an interrupted erasure, and a last round finds what a running call wrote late", async () => {
    let finish;
    const slow = (ctx) => new Promise((resolve) => (finish = () => resolve(echo(ctx))));
    const gate = await startGate(
      { routes: { "POST /slow": { handler: slow }, "GET /:id": { handler: () => ({}) } } },
      { database },
    );
    const { id, call } = await gate.customer();
    await Promise.all(Array.from({ length: ROWS_AT_ONCE + 20 }, () => call("GET /leaver-early")));
    await gate.runtime.log.flush();
    const late = call("POST /slow", { body: { text: "leaver-late" } });
    await vi.waitUntil(() => finish, 10_000);
    await disable(gate, id);

    gate.runtime.stopping = true;
    expect((await gate.ops(`POST /customers/${id}/erase`)).json.finished).toBe(false);
    const other = await startGate({ routes: {} }, gate.shared);
    await vi.waitUntil(() => other.tick().then(() => other.runtime.store.read.isErased({ id })), 30_000);
    finish();
    await late;
    expect(mentionsOf("leaver", await storedText(gate)).join()).toMatch(/^(leaver-late[-a-z]*,?)+$/);

    gate.clock.advance("10m");
    const isDue = () => other.runtime.store.read.dueErasure({ now: Number.MAX_SAFE_INTEGER });
    await vi.waitUntil(() => other.tick().then(async () => !(await isDue())), 30_000);
    expect(mentionsOf("leaver", await storedText(gate))).toEqual([]);
  }, 90_000);

  test("authenticate makes no new customer for an external ID that was erased or replaced", async () => {
    const authenticate = (request) => ({ customer: request.headers.get("x-who") });
    const gate = await startGate({ authenticate, routes: { "GET /": { handler: () => ({}) } } }, { database });
    const statusOf = async (who) => (await gate.call("GET /", { headers: { "x-who": who } })).status;
    expect(await statusOf("old")).toBe(200);
    const [{ id }] = (await gate.ops("GET /customers")).json.data;
    await gate.ops(`PATCH /customers/${id}`, { body: { external_id: "new" } });
    expect([await statusOf("old"), await statusOf("new")]).toEqual([401, 200]);
    await disable(gate, id);
    await gate.ops(`POST /customers/${id}/erase`);
    expect(await statusOf("new")).toBe(401);
    expect((await gate.ops("GET /customers")).json.data).toHaveLength(1);

    await gate.ops("POST /customers", { body: { name: "Back again", external_id: "new" } });
    expect(await statusOf("new")).toBe(200);
  });
});

import { describe, expect, test } from "vitest";
import { idOf, startDesk } from "../../testing/desk.ts";
import { DATABASES } from "../../testing/gate.ts";

const search = ({ get }, text) => get(`/search?q=${encodeURIComponent(text)}`);

describe.each(DATABASES)("on %s", (database) => {
  test("a name is found in any letter case, in any alphabet", async () => {
    const { customer, ids } = await startDesk(database);
    const [emile, olga] = [await customer({ name: "Café ÉMILE" }), await customer({ name: "ООО Ольга" })];
    const found = (text) => ids(`/customers?q=${encodeURIComponent(text)}`);
    expect([await found("émile"), await found("CAFÉ"), await found("ооо ольга")]).toEqual([
      [emile.id],
      [emile.id],
      [olga.id],
    ]);
  });

  test("a purged key is found, and each purge shows under its customer with its keys", async () => {
    const desk = await startDesk(database);
    const { acme, customer, order, ops, get, lookUp, tick } = desk;
    const other = await customer({ balance: 10 });
    const [one, many, kept] = [await order("alone"), await order("in bulk"), await order("kept")];
    const theirs = await other.call("POST /orders", { key: "theirs" });
    const [first, ...ids] = await Promise.all([one, many, theirs].map(async (it) => (await lookUp(it)).operation_id));
    await ops(`DELETE /idempotency-keys/${first}`);
    await ops("POST /idempotency-keys/purge", { body: { filter: { ids } } });
    await tick();

    expect((await get("/idempotency-keys")).data).toMatchObject([{ first_request_id: idOf(kept) }]);
    expect((await get(`/audit?customer=${acme.id}`)).data).toMatchObject([
      { after: { count: 1, keys: [{ id: ids[0], key: "in bulk" }] } },
      { before: { key: "alone" } },
    ]);
    expect((await get(`/audit?customer=${other.id}`)).data).toMatchObject([{ after: { keys: [{ key: "theirs" }] } }]);
    expect((await get("/audit/choices")).actions).toEqual(["idempotency_key.bulk_purge", "idempotency_key.purge"]);
    for (const [key, answer] of Object.entries({ alone: one, "in bulk": many })) {
      expect((await search(desk, key)).data).toMatchObject([{ id: idOf(answer) }, { type: "audit_entry" }]);
    }
  });

  test("what a backend said with its 5xx is kept for a held key and for a job's attempt", async () => {
    const { acme, order, lookUp, get, tick, idle } = await startDesk(database);
    const body = { act: 502, why: "No route to the database", password: "hunter22" };
    const said = expect.stringMatching(/No route to the database(?!.*hunter22)/s);
    expect(await lookUp(await order("k", body))).toMatchObject({
      operation: { state: "held" },
      stored_answer: { body: { text: said } },
    });
    expect((await order("k", body)).json.code).toBe("outcome_unknown");

    const { job_id, poll_url } = (await acme.call("POST /reports", { body })).json;
    await tick();
    await idle();
    expect((await get(`/jobs/${job_id}`)).attempt_log).toMatchObject([{ answer: said }]);
    expect((await acme.call(`GET ${poll_url}`)).text).not.toContain("No route");
  });
});

test.each(["audin", "stripe"])(
  "a pasted error of %s, which has no ID, leads to the requests that got it",
  async (contract) => {
    const desk = await startDesk("sqlite", { contract });
    await desk.order("k", { size: 1 });
    const conflict = await desk.order("k", { size: 2 });
    await desk.acme.call("GET /nowhere");
    const { data, notice } = await search(desk, `Hello,\nwe keep getting ${JSON.stringify(conflict.text)}\nThanks`);
    expect(data).toMatchObject([{ id: idOf(conflict) }]);
    expect(notice).toMatchObject({ reason: "no_id", message: expect.stringContaining("X-Request-Id") });
  },
);

test("a pasted conflict leads first to the request that was refused", async () => {
  const desk = await startDesk("sqlite");
  await desk.order("k", { size: 1 });
  const conflict = await desk.order("k", { size: 2 });
  const { original_request_id, request_id } = conflict.json;
  expect((await search(desk, JSON.stringify({ original_request_id, request_id }))).data[0].id).toBe(idOf(conflict));
});

test("the latency of a call includes its last commit", async () => {
  const { order, get, runtime } = await startDesk("sqlite");
  const { settle } = runtime.store.write;
  runtime.store.write.settle = (args) => new Promise((resolve) => setTimeout(resolve, 300)).then(() => settle(args));
  await order("k");
  expect((await get("/traffic")).routes[0].mean_ms).toBeGreaterThan(295);
});

test("a new password ends a lockout", async () => {
  const { ops, call } = await startDesk("sqlite");
  const user = { email: "ada@example.com", password: "the first password" };
  const { id } = (await ops("POST /users", { body: { ...user, role: "support" } })).json;
  const signIn = (password) =>
    call("POST /api/ops/v1/session", { body: { ...user, password }, headers: { origin: "http://gate.test" } });
  await Promise.all(Array.from({ length: 10 }, () => signIn("a wrong guess")));
  expect((await signIn(user.password)).status).toBe(429);
  await ops(`PATCH /users/${id}`, { body: { password: "the second password" } });
  expect((await signIn("the second password")).status).toBe(200);
});

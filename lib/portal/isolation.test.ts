import { describe, expect, test, vi } from "vitest";
import { apiSchema } from "../base/config/api.ts";
import { ADMIN_TOKEN, DATABASES } from "../testing/gate.ts";
import { PORTAL_CALLS } from "./table.ts";
import { HANDLERS_ERROR, idOf, startPortal } from "./testing/fixtures.ts";

// How the owner of the account makes each call. A call that is missing here fails the first test.
// `id` names what its `:id` is, and `query` is added to its path. What deletes comes last.

const PORTAL_SCENES = {
  "GET /session": {},
  "GET /account": {},
  "GET /usage": {},
  "GET /statements": {},
  "GET /ledger": {},
  "GET /requests": {},
  "GET /requests/:id": { id: "request" },
  "GET /search": { query: ({ request, job, operation }) => `q=${request}+${job}+${operation}` },
  "GET /retry-bugs": {},
  "GET /jobs": {},
  "GET /jobs/:id": { id: "job" },
  "GET /api-keys": {},
  "POST /api-keys": { body: () => ({ name: "new" }) },
  "PATCH /api-keys/:id": { id: "apiKey", body: () => ({ name: "renamed" }) },
  "POST /api-keys/:id/roll": { id: "apiKey" },
  "DELETE /api-keys/:id": { id: "apiKey" },
  "GET /webhook-deliveries": { query: ({ endpoint }) => `endpoint=${endpoint}` },
  "GET /webhook-deliveries/:id": { id: "delivery" },
  "POST /webhook-deliveries/:id/resend": { id: "delivery" },
  "GET /webhooks": {},
  "POST /webhooks": { body: () => ({ url: "https://hooks.example/new" }) },
  "POST /webhooks/:id/roll": { id: "endpoint" },
  "POST /webhooks/:id/test": { id: "endpoint" },
  "PATCH /webhooks/:id": { id: "endpoint", body: () => ({ disabled: true }) },
  "DELETE /webhooks/:id": { id: "endpoint" },
  "POST /session": { body: ({ link }) => ({ token: link }) },
  "DELETE /session": {},
};

const BUILTIN_SCENES = {
  "GET /v1/account": {},
  "GET /v1/usage": {},
  "GET /v1/requests": { query: ({ operation }) => `operation=${operation}` },
  "GET /v1/requests/:id": { id: "request" },
  "GET /v1/jobs/:id": { id: "job" },
  "POST /v1/jobs/:id/cancel": { id: "queuedJob" },
  "GET /v1/webhooks": {},
  "POST /v1/webhooks": { body: () => ({ url: "https://hooks.example/new" }) },
  "DELETE /v1/webhooks/:id": { id: "spareEndpoint" },
};

/** Other ways to ask for a list that is filtered by what is the owner's. */
const FILTERS = ({ usedKey, job, customer }) => [
  ...[`GET /requests?api_key=${usedKey}`, "GET /requests?key=owner-key", "GET /requests?outcome=conflict"],
  ...["GET /search?q=owner-key", "GET /search?q=idempotency_key_reused", `GET /webhook-deliveries?job=${job}`],
  ...["GET /ledger?format=csv", "GET /statements?format=csv", `GET /requests?customer=${customer}`],
];

function send(call, name, { id, query, body }, ids) {
  const line = name.replace(":id", ids[id]) + (query ? `?${query(ids)}` : "");
  return call(line, { body: body?.(ids) });
}

/** An account with something of everything, and with what only operators may read attached to it. */
async function start(database) {
  const gate = await startPortal({ database });
  const { ops, backend, runtime } = gate;
  const owner = await gate.customer({ name: "Owner Ltd" });
  const subscribe = async () =>
    (await owner.call("POST /v1/webhooks", { body: { url: `${backend.url}/owner-hook` } })).json.id;
  const [endpoint, spareEndpoint] = [await subscribe(), await subscribe()];
  const order = (key, item) => owner.call("POST /orders", { key, body: { item } });
  const first = await order("owner-key", "owner-item");
  await Promise.all([order("owner-key", "changed"), order("owner-again", "owner-item")]);
  await owner.call("POST /transcripts", { body: { model: "owner-model", seconds: 8 } });
  const failures = [await owner.call("POST /broken"), await owner.call("POST /drop", { key: "owner-held" })];
  const job = (await owner.call("POST /reports", { body: { fail: true } })).json.job_id;
  await gate.work();
  const queuedJob = (await owner.call("POST /reports", { body: {} })).json.job_id;

  const operation = (await ops(`GET /requests/${idOf(first)}`)).json.operation_id;
  const prepared = [
    await ops(`POST /operations/${operation}/refund`, {
      body: { note: "operators-note", reference: "operators-ticket" },
    }),
    await ops(`POST /customers/${owner.id}/credits`, { body: { amount: 5, note: "operators-note" } }),
    await ops(`PATCH /customers/${owner.id}`, { body: { metadata: { risk: "operators-metadata" } } }),
  ];
  expect(prepared.map(({ status }) => status)).toEqual([201, 201, 200]);
  const delivery = (await ops(`GET /webhook-deliveries?endpoint=${endpoint}`)).json.data[0].id;
  const apiKey = (await ops(`POST /customers/${owner.id}/api-keys`, { body: { name: "owner-spare" } })).json.id;
  const ids = {
    customer: owner.id,
    usedKey: owner.apiKeyId,
    request: idOf(first),
    operation,
    job,
    queuedJob,
    apiKey,
    endpoint,
    spareEndpoint,
    delivery,
  };

  const lists = [
    `customers/${owner.id}/api-keys`,
    `customers/${owner.id}/webhooks`,
    ...["webhook-deliveries", "jobs", "audit"].map((list) => `${list}?customer=${owner.id}`),
  ];
  return {
    ...gate,
    owner,
    ids,
    failures,
    ownersText: new RegExp(["Owner Ltd", "owner-", ...Object.values(ids)].join("|")),
    operatorsText: ["operators-", HANDLERS_ERROR, runtime.node, "the backend", "server's log", "ONCEGATE_ADMIN_TOKEN"],
    state: async () =>
      JSON.stringify(
        await Promise.all(lists.map(async (list) => (await ops(`GET /${list}`)).json.data)),
        (name, value) => (name === "last_used_at" || name === "eta_seconds" ? undefined : value),
      ),
  };
}

test("every portal call and every builtin has a scene", async () => {
  const [api] = (await startPortal()).runtime.config.apis;
  expect(Object.keys(PORTAL_SCENES).sort()).toEqual(PORTAL_CALLS.map(({ name }) => name).sort());
  expect(Object.keys(api.builtins).sort()).toEqual(Object.keys(apiSchema.in.shape.builtins.unwrap().shape).sort());
  const builtins = api.routes.filter(({ builtin }) => builtin).map(({ name }) => name);
  expect(Object.keys(BUILTIN_SCENES).sort()).toEqual(builtins.sort());
  const open = PORTAL_CALLS.filter(({ role }) => role === "anyone").map(({ name }) => name);
  expect(open).toEqual(["GET /session", "POST /session", "DELETE /session"]);
});

test("every long read is made in its customer's own turn and share, and none in the operators' lanes", async () => {
  const { runtime, owner, signIn, ids } = await start("sqlite");
  const session = await signIn(owner);
  const reads = [];
  for (const lane of ["scan", "report", "lookup"]) {
    for (const [name, read] of Object.entries(runtime.store[lane])) {
      vi.spyOn(runtime.store[lane], name).mockImplementation((args) => {
        const { calls } = runtime.shares.node.child("shop").child(owner.id).held;
        reads.push(`${lane} for ${args?.customerId}, who holds ${calls} call`);
        return read(args);
      });
    }
  }
  for (const [name, scene] of Object.entries(BUILTIN_SCENES)) await send(owner.call, name, scene, ids);
  for (const [name, scene] of Object.entries(PORTAL_SCENES)) await send(session, name, scene, ids);
  expect(reads.length).toBeGreaterThan(15);
  expect(new Set(reads)).toEqual(new Set([`scan for ${owner.id}, who holds 1 call`]));
});

describe.each(DATABASES)("on %s", (database) => {
  test("nobody but the owner gets or changes anything, and the owner gets nothing that is meant for operators", async () => {
    const gate = await start(database);
    const { owner, portal, clock, ownersText, operatorsText } = gate;
    const expired = await gate.signIn(owner);
    const body = { expires_at: new Date(clock.now() + 1000).toISOString() };
    const expiredKey = (await gate.ops(`POST /customers/${owner.id}/api-keys`, { body })).json.secret;
    const deadLink = new URL(await gate.linkFor(owner)).hash.slice(1);
    clock.advance("12h");
    const stranger = await gate.customer({ name: "Stranger" });
    const session = await gate.signIn(owner);
    const link = new URL(await gate.linkFor(owner)).hash.slice(1);
    const token = (await gate.ops("POST /tokens", { body: { name: "t", role: "admin" } })).json.secret;
    const ids = { ...gate.ids, link: deadLink };
    const before = await gate.state();

    const sessionSecret = session.cookie.split("=")[1];
    const everyWay = (secret) => ({
      authorization: `Bearer ${secret}`,
      "x-api-key": secret,
      cookie: `oncegate_portal=${secret}`,
    });
    const outsiders = {
      nobody: [portal(), 401],
      "the admin token": [portal(everyWay(ADMIN_TOKEN)), 401],
      "an ops token": [portal(everyWay(token)), 401],
      "the owner's API key": [portal(everyWay(owner.secret)), 401],
      "an unused link": [portal(everyWay(link)), 401],
      "an expired session": [expired, 401],
      "another site": [portal({ cookie: session.cookie, origin: "https://evil.example" }), 403],
      "a sibling site": [portal({ cookie: session.cookie, "sec-fetch-site": "same-site" }), 403],
      "a sandboxed page": [portal({ cookie: session.cookie, origin: "null", "sec-fetch-site": "same-origin" }), 403],
    };
    for (const [name, scene] of Object.entries(PORTAL_SCENES)) {
      for (const [who, [call, status]] of Object.entries(outsiders)) {
        const answer = await send(call, name, scene, ids);
        const isOpen = status === 401 && /^(GET|DELETE) \/session/.test(name);
        expect(answer.status, `${name} with ${who}`).toBe(isOpen ? 200 : status);
        expect(answer.text, `${name} with ${who}`).not.toMatch(ownersText);
      }
    }
    const twin = portal({ cookie: session.cookie }, "twin");
    expect((await twin("GET /account")).status).toBe(401);
    for (const headers of [
      { cookie: `oncegate_session=${sessionSecret}` },
      { authorization: `Bearer ${sessionSecret}` },
      { cookie: session.cookie },
    ]) {
      expect((await gate.call("GET /api/ops/v1/customers", { headers })).status).toBe(401);
    }

    const strangers = await gate.signIn(stranger);
    // Its own searches are in its own log, so the builtins come after the portal.
    for (const line of FILTERS(ids)) expect((await strangers(line)).text, line).not.toMatch(ownersText);
    for (const [call, scenes] of [
      [strangers, PORTAL_SCENES],
      [stranger.call, BUILTIN_SCENES],
    ]) {
      for (const [name, scene] of Object.entries(scenes)) {
        const answer = await send(call, name, scene, ids);
        const expected = scene.id ? [404] : name === "POST /session" ? [401] : [200, 201];
        expect(expected, `${name} as another customer`).toContain(answer.status);
        expect(answer.text, `${name} as another customer`).not.toMatch(ownersText);
      }
    }
    for (const [name, scene] of Object.entries(BUILTIN_SCENES)) {
      for (const secret of [ADMIN_TOKEN, token, sessionSecret, expiredKey]) {
        const headers = { ...everyWay(secret), cookie: session.cookie, origin: "https://evil.example" };
        const answer = await send((line, options) => gate.call(line, { ...options, headers }), name, scene, ids);
        expect(answer.status, name).toBe(401);
        expect(answer.text, name).not.toMatch(ownersText);
      }
    }
    expect(await gate.state()).toBe(before);

    // The same scenes work for the owner, so the refusals above were for who was asking.
    const told = [];
    for (const answer of gate.failures) told.push(await session(`GET /requests/${idOf(answer)}`));
    for (const line of FILTERS(ids).slice(0, -1)) {
      told.push(await session(line));
      expect(told.at(-1).text, line).toMatch(ownersText);
    }
    for (const [call, scenes] of [
      [owner.call, BUILTIN_SCENES],
      [session, PORTAL_SCENES],
    ]) {
      for (const [name, scene] of Object.entries(scenes)) {
        told.push(await send(call, name, scene, { ...ids, link }));
        expect([200, 201], `${name}: ${told.at(-1).text}`).toContain(told.at(-1).status);
      }
    }
    // The receiver of its webhooks is the same server as the backend, and that address is its own to read.
    const everything = told.map(({ text }) => text.replaceAll(`${gate.backend.url}/owner-hook`, "")).join("\n");
    for (const text of [...operatorsText, new URL(gate.backend.url).host]) expect(everything).not.toContain(text);
  });
});

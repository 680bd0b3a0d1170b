import { describe, expect, test } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";
import { caller } from "../../testing/http.ts";
import { createOpsApp } from "../app.ts";
import { SIGN_IN_LIMITS } from "../auth/throttle.ts";
import { setupLink, signInLink } from "../links.ts";

const shop = { routes: { "GET /": { handler: () => ({}) } } };
const ada = { email: "ada@example.com", password: "a long enough one" };
const tokenOf = (link) => link.split("#")[1];

/** A browser: it keeps the cookie that it is given. */
function browser({ runtime }, { origin = "http://gate.test", address = "192.0.2.1" } = {}) {
  const app = createOpsApp(runtime);
  const send = caller((request) => app.fetch(request, { address }), `${origin}/api/ops/v1`);
  let cookie = "";
  return async (line, { headers, ...options } = {}) => {
    const answer = await send(line, { ...options, headers: { cookie, ...headers } });
    cookie = answer.headers["set-cookie"]?.split(";")[0] ?? cookie;
    return answer;
  };
}

async function signedIn(gate, user = ada) {
  const call = browser(gate);
  expect((await call("POST /session", { body: user })).status).toBe(200);
  return call;
}

async function gateWithAda(options, role = "admin") {
  const gate = await startGate(shop, options);
  const { id } = (await gate.ops("POST /users", { body: { ...ada, role } })).json;
  return { ...gate, adaId: id };
}

describe.each(DATABASES)("on %s", (database) => {
  test("the setup link makes one admin, even when two nodes are asked at once", async () => {
    const gate = await startGate(shop, { database });
    const other = database === "postgres" ? await startGate(shop, gate.shared) : gate;
    const browsers = [browser(gate), browser(other)];
    expect((await browsers[0]("GET /session")).json).toEqual({ actor: null, setup_needed: true });
    expect((await browsers[0]("POST /setup", { body: { ...ada, token: "guess" } })).status).toBe(401);

    const links = [await setupLink(gate.runtime), await setupLink(other.runtime)];
    expect(links[0]).toMatch(/^\/dashboard\/setup#\w+$/);
    const answers = await Promise.all(
      browsers.map((call, i) => call("POST /setup", { body: { ...ada, email: `${i}@b.c`, token: tokenOf(links[i]) } })),
    );
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(1);
    const winner = browsers[answers.findIndex(({ status }) => status === 200)];
    expect((await winner("GET /session")).json).toMatchObject({ actor: { role: "admin" }, setup_needed: false });
    expect((await winner("GET /users")).json.data).toHaveLength(1);
    expect(await setupLink(gate.runtime)).toBeNull();
  });

  test("a sign-in link works once, within a day, and is no bearer token", async () => {
    const gate = await startGate(shop, { database });
    const [token, late] = [tokenOf(await signInLink(gate.runtime)), tokenOf(await signInLink(gate.runtime))];
    const call = browser(gate);
    expect((await call("GET /users", { headers: { authorization: `Bearer ${token}` } })).status).toBe(401);
    expect((await call("POST /session/link", { body: { token } })).json.actor.role).toBe("admin");
    expect((await call("GET /users")).status).toBe(200);
    expect((await browser(gate)("POST /session/link", { body: { token } })).status).toBe(401);
    gate.clock.advance("24h");
    expect((await browser(gate)("POST /session/link", { body: { token: late } })).status).toBe(401);
  });

  test("a session follows its user's role, and ends with sign-out, time, a new password or removal", async () => {
    const gate = await gateWithAda({ database }, "support");
    const alive = async (call) => (await call("GET /customers")).status === 200;
    const first = await signedIn(gate, { ...ada, email: " ADA@example.com " });
    expect((await first("GET /users")).status).toBe(403);
    await gate.ops(`PATCH /users/${gate.adaId}`, { body: { role: "operator" } });
    expect((await first("GET /session")).json.actor).toEqual({ id: gate.adaId, name: ada.email, role: "operator" });

    const second = await signedIn(gate);
    const body = { current_password: ada.password, new_password: "another long one" };
    const wrong = await first("PUT /session/password", { body: { ...body, current_password: "no" } });
    expect(wrong.json.fields[0].field).toBe("current_password");
    for (const _ of [1, 2]) expect((await first("PUT /session/password", { key: "k", body })).status).toBe(200);
    expect([await alive(first), await alive(second)]).toEqual([true, false]);

    gate.clock.advance("7d");
    expect(await alive(first)).toBe(false);
    await gate.tick();

    const user = { ...ada, password: body.new_password };
    const cookie = (await browser(gate)("POST /session", { body: user })).headers["set-cookie"].split(";")[0];
    await browser(gate)("DELETE /session", { headers: { cookie } });
    expect((await browser(gate)("GET /customers", { headers: { cookie } })).status).toBe(401);

    const last = await signedIn(gate, user);
    await gate.ops(`DELETE /users/${gate.adaId}`);
    expect(await alive(last)).toBe(false);
  });

  test("the last admin stays, even when two are removed at once", async () => {
    const gate = await gateWithAda({ database });
    const other = database === "postgres" ? await startGate(shop, gate.shared) : gate;
    expect((await gate.ops(`DELETE /users/${gate.adaId}`)).status).toBe(409);
    expect((await gate.ops("POST /users", { body: { ...ada, role: "support" } })).status).toBe(409);
    const { id } = (await gate.ops("POST /users", { body: { ...ada, email: "bo@example.com", role: "Admin" } })).json;

    const answers = await Promise.all([
      gate.ops(`PATCH /users/${gate.adaId}`, { body: { role: "support" } }),
      other.ops(`DELETE /users/${id}`),
    ]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
  });

  test("a token works until it is revoked or expires", async () => {
    const { ops, clock } = await startGate(shop, { database });
    const create = async (more) => (await ops("POST /tokens", { body: { name: "CI", role: "support", ...more } })).json;
    const status = async ({ secret }) =>
      (await ops("GET /customers", { headers: { authorization: `bearer ${secret}` } })).status;
    const [lasting, brief] = [await create(), await create({ expires_at: "2027-01-16" })];
    expect([await status(lasting), await status(brief)]).toEqual([200, 200]);
    expect((await ops("GET /tokens")).text).not.toContain(lasting.secret);

    clock.advance("12h");
    expect([await status(lasting), await status(brief)]).toEqual([200, 401]);
    await ops(`DELETE /tokens/${lasting.id}`);
    expect(await status(lasting)).toBe(401);
  });
});

test("the cookie is kept from scripts, other sites and customers' routes, and is Secure over https alone", async () => {
  const gate = await gateWithAda();
  const cookieAt = async (origin) =>
    (await browser(gate, { origin })("POST /session", { body: ada })).headers["set-cookie"];
  expect(await cookieAt("http://gate.test")).toMatch(/; Path=\/api\/ops; HttpOnly; SameSite=Strict$/);
  expect(await cookieAt("https://gate.test")).toContain("; Secure");
});

test("only the dashboard's own origin can use the cookie or sign in", async () => {
  const gate = await gateWithAda();
  const call = await signedIn(gate);
  const statuses = async (headers) => [
    (await call("GET /customers", { headers })).status,
    (await call("POST /customers", { headers, body: { name: "A" } })).status,
  ];
  for (const headers of [
    { origin: "http://elsewhere.test" },
    { origin: "http://gate.test:8080" },
    { origin: "null" },
    { origin: "null", "sec-fetch-site": "same-origin" },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
  ]) {
    expect(await statuses(headers)).toEqual([403, 403]);
    expect((await browser(gate)("POST /session", { headers, body: ada })).status).toBe(403);
  }
  expect(await statuses({ origin: "http://gate.test" })).toEqual([200, 201]);
  expect(await statuses({ origin: "https://behind-a-proxy.test", "sec-fetch-site": "same-origin" })).toEqual([
    200, 201,
  ]);
});

test("wrong passwords are limited by account, from whatever address, until Retry-After", async () => {
  const gate = await gateWithAda();
  const attempt = (i, body) => browser(gate, { address: `192.0.2.${i}` })("POST /session", { body });
  const guesses = Array.from({ length: SIGN_IN_LIMITS.failures.account }, (_, i) =>
    attempt(i, { ...ada, password: "x" }),
  );
  for (const { status } of await Promise.all(guesses)) expect(status).toBe(401);

  const refused = await attempt(99, ada);
  expect(refused.status).toBe(429);
  gate.clock.advance(`${refused.headers["retry-after"]}s`);
  expect((await attempt(99, ada)).status).toBe(200);
});

test("wrong passwords are limited by address, whatever X-Forwarded-For claims", async () => {
  const gate = await gateWithAda();
  const attempt = (i, body) => browser(gate)("POST /session", { body, headers: { "x-forwarded-for": `192.0.2.${i}` } });
  const length = SIGN_IN_LIMITS.failures.address;
  await Promise.all(Array.from({ length }, (_, i) => attempt(i, { email: `${i}@example.com`, password: "x" })));
  expect((await attempt(99, ada)).status).toBe(429);
  expect((await browser(gate, { address: "192.0.2.2" })("POST /session", { body: ada })).status).toBe(200);
}, 30_000);

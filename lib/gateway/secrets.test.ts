import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ADMIN_TOKEN, startShop } from "../testing/gate.ts";
import { sendJson } from "../testing/http.ts";

const PASSWORD = "correct-horse-battery-staple";
const IMPORTED = "imported-api-key-0123456789";

const routes = {
  "POST /orders": { price: 1 },
  "POST /dropped": { price: 1 },
  "POST /reports": { job: { type: "report", backoff: [] } },
  "POST /broken": { handler: () => Promise.reject(new Error("A bug")) },
  "GET /status": { public: true },
};

test("no API key, ops token or password reaches the server's log, a URL, the request log or the disk", async () => {
  const { gate, backend, id, secret } = await startShop(
    (request, response) => (request.url === "/dropped" ? request.socket.destroy() : sendJson(response, 200, {})),
    { routes },
  );
  gate.runtime.logger.level = "trace";
  const answers = [];
  const send = async (caller, line, options) => answers[answers.push(await caller(line, options)) - 1];

  const user = { email: "ada@example.com", password: PASSWORD };
  const token = (await send(gate.ops, "POST /tokens", { key: "t", body: { name: "ci", role: "admin" } })).json.secret;
  const revoked = (await send(gate.ops, `POST /customers/${id}/api-keys`, { key: "k", body: {} })).json;
  await send(gate.ops, `DELETE /api-keys/${revoked.id}`);
  await send(gate.ops, `POST /customers/${id}/api-keys`, { key: "i", body: { secret: IMPORTED } });
  await send(gate.ops, "POST /users", { key: "u", body: { ...user, role: "support" } });
  await send(gate.call, "POST /api/ops/v1/session", { body: { ...user, email: "nobody@example.com" } });
  const { headers: signedIn } = await send(gate.call, "POST /api/ops/v1/session", { body: user });
  const [cookie] = signedIn["set-cookie"].split(";");

  for (const credential of [secret, IMPORTED, revoked.secret, token, ADMIN_TOKEN]) {
    for (const sent of [{ authorization: `Bearer ${credential}` }, { "x-api-key": credential }]) {
      const headers = { ...sent, cookie };
      for (const line of Object.keys(routes)) {
        // A first call, its replay, and a conflict.
        for (const query of ["", "", "?other"]) await send(gate.call, line + query, { headers, key: line });
      }
      await send(gate.call, `GET /missing?api_key=${credential}&password=${PASSWORD}`, { headers });
      await send(gate.call, "GET /api/ops/v1/customers", { headers: sent });
    }
  }
  // People paste a credential into the path too.
  for (const pasted of [secret, IMPORTED])
    await send(gate.call, `GET /${pasted}`, { headers: { "x-api-key": pasted } });
  await send(gate.call, `GET /${token}`, { headers: { "x-api-key": secret } });
  await gate.tick().then(gate.idle).then(gate.tick);

  const requests = await gate.ops("GET /requests?limit=200");
  const places = {
    "the server's log": JSON.stringify(gate.logs),
    "a URL": JSON.stringify([backend.runs.map(({ url }) => url), answers.map(({ headers }) => headers.location)]),
    "the request log": requests.text,
    "the audit log": (await gate.ops("GET /audit")).text,
    "the disk": readdirSync(gate.shared.data)
      .map((file) => readFileSync(join(gate.shared.data, file), "latin1"))
      .join(),
  };
  expect(requests.json.data.length).toBeGreaterThan(150);
  expect(places["the server's log"]).toContain("POST /orders");
  const secrets = [secret, IMPORTED, revoked.secret, token, ADMIN_TOKEN, PASSWORD, cookie.split("=")[1]];
  for (const [place, text] of Object.entries(places)) {
    const found = secrets.filter((secret) => text.includes(secret));
    expect(found, place).toEqual([]);
  }
});

test("a second API key, sent beside the one that is accepted, does not reach the upstream either", async () => {
  const { gate, backend, id, secret } = await startShop();
  const second = (await gate.ops(`POST /customers/${id}/api-keys`, { body: {} })).json.secret;
  const backendsOwn = `catalog_${"a".repeat(40)}`;
  for (const other of [second, backendsOwn])
    await gate.call("GET /x", { headers: { authorization: `Bearer ${secret}`, "x-api-key": other } });
  expect(backend.runs.map(({ headers }) => [headers.authorization, headers["x-api-key"]])).toEqual([
    [undefined, undefined],
    [undefined, backendsOwn],
  ]);
});

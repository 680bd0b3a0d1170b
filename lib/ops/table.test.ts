import { expect, test } from "vitest";
import { ROLES } from "../../db/vocabulary.ts";
import { startGate } from "../testing/gate.ts";
import { OPS_CALLS } from "./table.ts";

const shop = { routes: { "GET /": { handler: () => ({}) } } };
const namesOf = (calls) => calls.map(({ name }) => name).sort();

test("every call refuses no credential and a customer's API key, and lets in exactly the roles that it names", async () => {
  const gate = await startGate(shop);
  const { secret: apiKey } = await gate.customer();
  const strangers = [
    {},
    { authorization: `Bearer ${apiKey}` },
    { "x-api-key": apiKey },
    { cookie: `oncegate_session=${apiKey}` },
  ];
  const tokens = {};
  for (const role of ROLES) tokens[role] = (await gate.ops("POST /tokens", { body: { name: role, role } })).json.secret;

  for (const { name, method, path, role: least } of OPS_CALLS.filter(({ role }) => role !== "anyone")) {
    const send = (headers) => gate.call(`${method} /api/ops/v1${path.replace(/:\w+/g, "x")}`, { headers });
    for (const headers of strangers) expect((await send(headers)).status, name).toBe(401);
    for (const [rank, role] of ROLES.entries()) {
      const { status, headers } = await send({ authorization: `Bearer ${tokens[role]}` });
      const expected = rank < ROLES.indexOf(least) ? [403] : [200, 201, 400, 404, 409];
      expect(expected, `${name} as ${role}`).toContain(status);
      expect(headers["x-request-id"]).toMatch(/^req_/);
    }
  }
});

test("a viewer only reads, support also refunds, only admins manage access and erase, and only signing in needs no credential", () => {
  const writesOf = (least) => namesOf(OPS_CALLS.filter(({ method, role }) => method !== "GET" && role === least));
  expect(writesOf("viewer")).toEqual(["PUT /session/password"]);
  expect(writesOf("support")).toEqual(["POST /operations/:id/refund"]);
  expect(namesOf(OPS_CALLS.filter(({ role }) => role === "anyone"))).toEqual([
    "DELETE /session",
    "GET /session",
    "POST /session",
    "POST /session/link",
    "POST /setup",
  ]);
  const access = OPS_CALLS.filter(({ path }) => /^\/(users|tokens)|erase$/.test(path));
  expect(namesOf(OPS_CALLS.filter(({ role }) => role === "admin"))).toEqual(namesOf(access));
  const operatorsReads = OPS_CALLS.filter(({ method, role }) => method === "GET" && role === "operator");
  expect(namesOf(operatorsReads)).toEqual(["GET /playground"]);
});

test("each call is declared once, and refuses input that it does not know", async () => {
  const { ops } = await startGate(shop);
  expect(new Set(namesOf(OPS_CALLS)).size).toBe(OPS_CALLS.length);
  for (const { name, inputIn } of OPS_CALLS) {
    const line = name.replace(/:\w+/g, "x");
    const { status } = await (inputIn === "query" ? ops(`${line}?nope=1`) : ops(line, { body: { nope: 1 } }));
    expect(status, name).toBe(400);
  }
});

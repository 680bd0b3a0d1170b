import { describe, expect, it } from "vitest";
import { z } from "zod";
import { ERROR_CODES } from "../base/contracts/errors.ts";
import { CONTRACTS } from "../base/contracts/index.ts";
import { Problem } from "../base/contracts/problem.ts";
import { renderProblem, spell } from "../base/contracts/render.ts";
import { startGate } from "../testing/gate.ts";
import { sendJson, startBackend } from "../testing/http.ts";
import { fieldsOf } from "./schemas.ts";
import { checkedDocument } from "./testing/openapi.ts";

const plans = { free: { listed: true, grant: 3, pools: { standard: { limit: 50, burst: 12 } }, quotas: { seat: 0 } } };
const done = () => ({ status: 201, body: { id: "a" } });
const routes = {
  "POST /orders": {
    price: 2,
    body: z.object({ size: z.int() }),
    response: z.object({ id: z.string() }),
    handler: done,
  },
  "POST /seats": { quota: { seat: 1 }, key: "required", handler: done },
  "POST /faults": { handler: () => Promise.reject(new Error("Out of ink")) },
  "POST /own": { handler: (ctx) => ctx.fail(418, "teapot", "Not here.", { brew: 1 }) },
  "ALL /files/*": {},
};
const textOf = (html) =>
  html
    .replace(/<[^>]+>/g, " ")
    .replace(/\s+/g, " ")
    .replaceAll("&#39;", "'");

describe.each(Object.keys(CONTRACTS))("under the contract %s", (contract) => {
  it("the document describes the gateway's real answers", async () => {
    const backend = await startBackend((_, response) => sendJson(response, 404, ["the backend's own"]));
    const gate = await startGate({ contract, plans, routes, upstream: backend.url });
    const conforms = await checkedDocument((await gate.call("GET /reference/shop/openapi.json")).json);
    const { call } = await gate.customer();
    const kinds = [];
    for (const [line, options] of [
      ["POST /orders", { key: "a", body: { size: 1 } }],
      ["POST /orders", { key: "a", body: { size: 1 } }],
      ["POST /orders", { key: "a", body: { size: 2 } }],
      ["POST /orders", { key: "b", body: { size: "large" } }],
      ["POST /orders", { key: "c", body: { size: 1 } }],
      ["POST /orders", { key: "k".repeat(300), body: { size: 1 } }],
      ["POST /seats", {}],
      ["POST /seats", { key: "d" }],
      ["POST /faults", { key: "e" }],
      ["POST /own", { key: "f" }],
      ["GET /files/{path}", {}],
      ["GET /files/{path}", {}],
      ["POST /orders", {}],
    ]) {
      const answer = await call(line, options);
      const listed = conforms(line, answer);
      if (line !== "POST /own" && !line.startsWith("GET")) expect(listed, answer.text).toBeDefined();
      kinds.push(answer.headers["oncegate-error"]);
    }
    expect(kinds.at(-1)).toBe("rate_limited");
    expect(new Set(kinds).size).toBe(9);
  });

  it("every error's link, and each code in both spellings, has exactly one anchor", async () => {
    const gate = await startGate({ contract, plans, routes: { "POST /seats": routes["POST /seats"] } });
    const ids = [...(await gate.call("GET /reference/shop")).text.matchAll(/ id="([^"]+)"/g)].map(([, id]) => id);
    expect(ids).toEqual([...new Set(ids)]);

    const linking = { ...CONTRACTS[contract], envelope: ({ docsUrl }) => docsUrl };
    for (const problem of [
      // The three that are left out are not documented under every contract.
      ...ERROR_CODES.filter(
        (kind) => !["outcome_unknown", "previous_request_failed", "concurrent_update"].includes(kind),
      ).map((kind) => new Problem(kind, undefined, { detail: { quota_name: "seat" } })),
      new Problem("unavailable", undefined, { variant: "rate_limit_unavailable" }),
    ]) {
      const link = JSON.parse(`${renderProblem(linking, problem, { requestId: "req_1", referenceUrl: "" }).body}`);
      expect(ids).toEqual(expect.arrayContaining([link.slice(1), problem.kind, spell(linking, problem).code]));
    }
  });
});

it.each([
  ["standard", "Ended with 502, 503 or 504 409 outcome_unknown"],
  ["standard", "Ended with 503 with Retry-After Runs as new"],
  ["stripe", "Ended with 402 The stored error"],
  ["sellraze", "Ended with any other 5xx 409 previous_request_failed"],
  ["acrelens", "Waits up to 10 seconds for its result, and then gives 503 request_in_progress"],
  ["agrovisio", "The stored answer as a 200"],
  [{ extends: "standard", ttl: "48h" }, "lasts 2 days"],
])("the page says what %j does: %s", async (contract, words) => {
  const gate = await startGate({ contract, upstream: "http://127.0.0.1:9" });
  const { text } = await gate.call("GET /reference/shop");
  expect(textOf(text)).toContain(words);
  expect(text).not.toContain("127.0.0.1");
});

it("shows the limits in force, or the config's while the store is down", async () => {
  const gate = await startGate({ plans, routes: {} });
  const { directory } = gate.runtime;
  const page = async () => textOf((await gate.call("GET /reference/shop")).text);
  directory.planEdits = async () => [
    { api: "shop", plan: "free", kind: "pool", name: "standard", limit: 7000, burst: null },
  ];
  expect(await page()).toContain("free 7,000 per minute 0");
  directory.planEdits = () => Promise.reject(new Error("The store is down"));
  expect(await page()).toContain("free 50 per minute, burst 12");
});

it("stays valid for recursive schemas, clashing paths and methods that OpenAPI lacks", async () => {
  const tree = z.object({
    name: z.string(),
    get children() {
      return z.array(tree);
    },
  });
  const handler = () => ({ body: { name: "a", children: [{ name: "b", children: [] }] } });
  const gate = await startGate({
    routes: {
      "POST /trees": { body: z.object({ root: tree }), response: tree, job: { type: "grow", backoff: [] }, handler },
      "ALL /trees/*": { handler },
      "GET /trees/:id": { query: z.object({ sort: z.enum(["up"]).meta({ id: "Sort" }) }), response: tree, handler },
      "DELETE /trees/:name": { summary: "<script>", public: true, handler },
      "GET /trees-by/id": { handler },
      "GET /v1/jobs/:job": { summary: "The user's own", handler },
      "PROPFIND /trees": { handler },
    },
  });
  const { json: document } = await gate.call("GET /reference/shop/openapi.json");
  const conforms = await checkedDocument(document);
  expect(Object.keys(document.paths["/trees/{id}"]).sort()).toEqual(["delete", "get", "patch", "post", "put"]);
  expect(document.paths["/trees/{id}"].delete.security).toEqual([]);
  expect(document.paths["/v1/jobs/{job}"].get.summary).toBe("The user's own");
  expect((await gate.call("GET /reference/shop")).text).not.toContain("<script>");

  const { call } = await gate.customer();
  const plant = () => call("POST /trees", { key: "a", body: { root: handler().body } });
  expect(conforms("POST /trees", await plant())).toBe("202");
  await gate.tick();
  await gate.idle();
  const replay = await plant();
  expect(replay.json.result.children).toHaveLength(1);
  conforms("POST /trees", replay);
  const wrong = { ...replay, json: { ...replay.json, result: { name: "a", children: [{ name: 1, children: [] }] } } };
  expect(() => conforms("POST /trees", wrong)).toThrow();
});

it("answers 404 for an API that is not there, and passes nothing under /reference to an upstream", async () => {
  const backend = await startBackend();
  const { call } = await (await startGate({ upstream: backend.url })).customer();
  for (const path of ["nope/openapi.json", "shop/more"])
    expect((await call(`GET /reference/${path}`)).status).toBe(404);
  expect(backend.runs).toEqual([]);
});

it("lays a schema out as fields", () => {
  const item = z.object({ kind: z.enum(["a", "b"]).default("a"), count: z.int().min(1).max(5000).nullable() });
  expect(fieldsOf(z.toJSONSchema(z.object({ items: z.array(item).describe("What to buy") }), { io: "input" }))).toEqual(
    [
      { name: "items", type: "array", required: true, notes: "What to buy." },
      { name: "items[].kind", type: "string", required: false, notes: "One of `a`, `b`. Default `a`." },
      { name: "items[].count", type: "integer or null", required: true, notes: "1 to 5,000." },
    ],
  );
});

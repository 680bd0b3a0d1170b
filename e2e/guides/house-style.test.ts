import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { ERRORS } from "../../lib/base/contracts/errors.ts";
import { standard } from "../../lib/base/contracts/standard.ts";
import { startBackend } from "../../lib/testing/http.ts";
import { launchServer } from "../support/server.ts";

const PAGE = readFileSync(new URL("../../docs/contracts.md", import.meta.url), "utf8");

test("the docs' house style runs as it is written", async () => {
  const [, source] = /## A house style.*?```ts\n(.*?)```/s.exec(PAGE);
  const backend = await startBackend();
  const server = await launchServer({ config: source.replace("http://127.0.0.1:8080", backend.url) });
  onTestFinished(server.close);
  const { call } = await server.customer({ api: "acme" });
  const order = (item, key) => call("POST /orders", { body: { item }, key });

  expect((await order("tea")).json.reason).toBe("idempotency_key_required");
  expect(await order("tea", "k")).toMatchObject({ status: 201, headers: { "acme-calls-left": "598" } });
  expect(await order("tea", "k")).toMatchObject({ status: 201, headers: { "acme-replayed": "yes" }, json: { run: 1 } });

  const { status, headers, json } = await order("coffee", "k");
  expect([status, headers["content-type"], headers["x-request-id"]]).toEqual([409, "application/json", undefined]);
  expect(json).toEqual({
    ok: false,
    reason: "duplicate_request",
    message: expect.any(String),
    trace_id: headers["acme-trace-id"],
  });
});

test("the docs have every error with its status, and every field of a contract", () => {
  for (const [code, { status }] of Object.entries(ERRORS)) expect(PAGE).toMatch(RegExp(`\`${code}\` +\\| ${status} `));
  for (const [name, value] of Object.entries(standard)) {
    const members = value.constructor === Object ? Object.keys(value).map((member) => `${name}.${member}`) : [];
    for (const field of members.length > 0 ? members : [name]) expect(PAGE).toContain(`\`${field}\``);
  }
});

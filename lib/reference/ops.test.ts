import { describe, expect, it } from "vitest";
import { OPS_CALLS } from "../ops/table.ts";
import { DATABASES, startGate } from "../testing/gate.ts";
import { checkedDocument } from "./testing/openapi.ts";

const NAMES = { api: "shop", plan: "free", pool: "standard" };
const shop = {
  plans: { free: { grant: 100, pools: { standard: { limit: 100 } }, quotas: { seat: 5 } } },
  routes: {
    "POST /orders": { price: 2, quota: { seat: 1 }, handler: () => ({ status: 201, body: { ok: true } }) },
    "POST /reports": { price: 5, job: { type: "report", backoff: [] }, handler: () => ({ body: { pages: 3 } }) },
  },
};

it("the ops API's document is the same at both of its addresses, and has every call", async () => {
  const gate = await startGate(shop);
  const { json: document } = await gate.ops("GET /openapi.json");
  expect((await gate.call("GET /reference/ops/openapi.json")).json).toEqual(document);
  const documented = Object.entries(document.paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
  );
  expect(documented.sort()).toEqual(OPS_CALLS.map(({ name }) => name).sort());
});

describe.each(DATABASES)("on %s", (database) => {
  it("the ops API's answers fit its document", async () => {
    const gate = await startGate(
      { apis: [{ name: "shop", ...shop }], webhooks: { allowHosts: ["127.0.0.1"] } },
      { database },
    );
    const { json: document } = await gate.ops("GET /openapi.json");
    const conforms = await checkedDocument(document);
    async function ops(line, { id, query = "", ...options } = {}) {
      const answer = await gate.ops(line.replace(/\{(\w+)\}/g, (_, name) => NAMES[name] ?? id) + query, options);
      expect(conforms(line, answer), `${line} answered an unlisted ${answer.status}`).toBeDefined();
      return answer;
    }

    const customer = await gate.customer();
    const order = await customer.call("POST /orders", { key: "a", body: { size: 1 } });
    await customer.call("POST /orders", { key: "a", body: { size: 2 } });
    await customer.call("POST /orders", { key: "b", body: { size: 1 } });
    const job = await customer.call("POST /reports", { key: "c" });
    await gate.tick();
    await gate.idle();
    await gate.runtime.log.flush();
    const requestId = order.headers["x-request-id"];
    const { operation_id: operationId } = (await ops("GET /requests/{id}", { id: requestId })).json;

    const created = { key: "new", body: { api: "shop", name: "Acme", plan: "free" } };
    const writes = [
      await ops("POST /customers", created),
      await ops("POST /customers", created),
      await ops("POST /customers", { ...created, body: { ...created.body, name: "Other" } }),
      await ops("PATCH /customers/{id}", { id: customer.id, body: { quotas: { seat: { limit: 9 } } } }),
      await ops("POST /customers/{id}/api-keys", { id: customer.id }),
      await ops("POST /idempotency-keys/purge", { body: { filter: { key: "b" }, dry_run: true } }),
      await ops("POST /idempotency-keys/{id}/resolve", { id: operationId, body: { state: "retryable" } }),
    ];
    expect(writes.map(({ status }) => status)).toEqual([201, 201, 422, 200, 201, 200, 409]);

    const pool = "/plans/{api}/{plan}/pools/{pool}";
    const user = { email: "ada@example.com", password: "correct horse battery staple" };
    for (const [line, options] of [
      ["POST /customers/{id}/credits", { id: customer.id, body: { amount: 5, note: "Welcome" } }],
      ["POST /customers/{id}/webhooks", { id: customer.id, body: { url: "http://127.0.0.1:9/hook" } }],
      ["POST /operations/{id}/refund", { id: operationId, body: { note: "Sorry" } }],
      ["POST /jobs/{id}/cancel", { id: (await customer.call("POST /reports")).json.job_id }],
      [`PUT ${pool}`, { body: { limit: 5 } }],
      [`DELETE ${pool}`, {}],
      ["POST /tokens", { body: { name: "CI", role: "support" } }],
      ["POST /users", { body: { ...user, role: "support" } }],
      ["POST /session", { body: user }],
      ["DELETE /api-keys/{id}", { id: customer.apiKeyId }],
    ]) {
      const { status, text } = await ops(line, options);
      expect(status, `${line} ${text}`).toBeLessThan(300);
    }

    const ids = { customers: customer.id, requests: requestId, "idempotency-keys": operationId, jobs: job.json.job_id };
    const values = { api: "shop", month: "2027-01", q: requestId };
    for (const [path, item] of Object.entries(document.paths)) {
      for (const [method, { parameters, security }] of Object.entries(item)) {
        const line = `${method.toUpperCase()} ${path}`;
        if (!security) expect(conforms(line, await gate.call(line.replace(" ", " /api/ops/v1")))).toBe("401");
        const id = ids[path.split("/")[1]];
        const needed = parameters
          .filter((it) => it.in === "query" && it.required)
          .map(({ name }) => [name, values[name]]);
        if (method !== "get") continue;

        const query = `?${new URLSearchParams(needed)}`;
        const { status, text } = await ops(line, { id, query });
        if ((id || !path.includes("{")) && needed.every(([, value]) => value))
          expect(status, `${line} ${text}`).toBe(200);
        if (parameters.some(({ name }) => name === "format")) await ops(line, { id, query: `${query}&format=csv` });
        expect((await ops(line, { id, query: "?unknown=1" })).status).toBe(400);
      }
    }
  });
});

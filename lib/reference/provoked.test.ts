import { expect, test, vi } from "vitest";
import { z } from "zod";
import { freePort } from "../../e2e/support/services.ts";
import { CONTRACTS } from "../base/contracts/index.ts";
import { StoreError } from "../store/protocol.ts";
import { startGate } from "../testing/gate.ts";
import { latch, sendJson, startBackend, times } from "../testing/http.ts";
import { createReferences } from "./references.ts";

const ok = () => ({ body: {} });
const OWN = { out_of_ink: { status: 422, description: "No ink." }, jammed: { status: 500, description: "Jammed." } };
const plans = { free: { grant: 10, pools: { standard: { limit: 500 }, scarce: { limit: 0 } }, quotas: { seat: 0 } } };

async function startShop(contract, options) {
  const [running, finish, reads] = [latch(), latch(), latch()];
  let readers = 0;
  const backend = await startBackend(({ url, socket }, response) => {
    if (url === "/drop") socket.destroy();
    else if (url !== "/hang") sendJson(response, Number(url.split("/").at(-1)), ["the backend's own"]);
  });
  const routes = {
    "POST /orders": { price: 2, body: z.object({ name: z.string() }), maxBody: "1KB", key: "required", handler: ok },
    "POST /dear": { price: 11, handler: ok },
    "POST /seats": { quota: { seat: 1 }, handler: ok },
    "POST /scarce": { pool: "scarce", handler: ok },
    "POST /other": { scope: "scan", handler: ok },
    "POST /scoped": { scope: "print", handler: ok },
    "POST /slow": {
      async handler() {
        running.open();
        await finish;
        return ok();
      },
    },
    "POST /large": { handler: () => ({ body: new Uint8Array(11 * 2 ** 20) }) },
    "POST /throws": { handler: () => Promise.reject(new Error("Out of ink")) },
    "POST /reports": { job: { type: "report", backoff: [] }, handler: ok },
    "POST /own/:code": { errors: OWN, handler: ({ fail, params: { code } }) => fail(OWN[code].status, code, "No.") },
    "POST /counts": {
      async handler({ records }) {
        await records.get("counts", "one");
        if (++readers === 2) reads.open();
        await reads;
        records.put("counts", "one", {});
        return ok();
      },
    },
    "POST /drop": {},
    "POST /hang": { timeout: "20ms" },
    "POST /status/:status": {},
  };
  const gate = await startGate(
    { contract: { extends: contract, wait: "0s" }, plans, routes, upstream: backend.url },
    options,
  );
  const customer = await gate.customer();
  let keys = 0;
  const post = (path, options) =>
    customer.call(`POST ${path}`, { key: `key-${keys++}`, body: { name: "a" }, ...options });
  const reference = await createReferences(gate.runtime).describe("shop", { headers: { host: "gate.test" } });
  return { ...gate, customer, backend, running, finish, post, reference };
}

const twice =
  (path, again = { name: "a" }) =>
  async ({ post }) => {
    await post(path, { key: path });
    return post(path, { key: path, body: again });
  };

/** How to get each error that a page can document. One that is added to the catalog needs a line here. */
const PROVOKE = {
  unauthorized: ({ call }) => call("POST /orders"),
  async forbidden({ ops, customer, call }) {
    const { secret } = (await ops(`POST /customers/${customer.id}/api-keys`, { body: { scopes: ["scan"] } })).json;
    return call("POST /scoped", { key: "k", headers: { authorization: `Bearer ${secret}`, "x-api-key": secret } });
  },
  not_found: ({ post }) => post("/nowhere"),
  validation_error: ({ post }) => post("/orders", { body: {} }),
  body_too_large: ({ post }) => post("/orders", { body: { name: "x".repeat(2000) } }),
  idempotency_key_required: ({ post }) => post("/orders", { key: undefined }),
  idempotency_key_invalid: ({ post }) => post("/orders", { key: "k".repeat(300) }),
  idempotency_key_reused: twice("/orders", { name: "b" }),
  async request_in_progress({ post, running, finish }) {
    const first = post("/slow", { key: "slow" });
    await running;
    const second = await post("/slow", { key: "slow" });
    finish.open();
    await first;
    return second;
  },
  outcome_unknown: twice("/drop"),
  previous_request_failed: twice("/throws"),
  result_not_stored: twice("/large"),
  async invalid_state({ post, tick, idle }) {
    const { poll_url } = (await post("/reports")).json;
    await tick();
    await idle();
    return post(`${poll_url}/cancel`);
  },
  insufficient_credits: ({ post }) => post("/dear"),
  async spend_limit_reached({ ops, customer, post }) {
    await ops(`PATCH /customers/${customer.id}`, { body: { spend_limit: 1 } });
    return post("/orders");
  },
  rate_limited: ({ post }) => post("/scarce"),
  quota_exceeded: ({ post }) => post("/seats"),
  upstream_timeout: ({ post }) => post("/hang"),
  upstream_failed: ({ post }) => post("/drop"),
  concurrent_update: async ({ post }) => (await times(2, () => post("/counts"))).find(({ status }) => status >= 400),
  internal_error: ({ post }) => post("/throws"),
  async upstream_unavailable({ backend, post }) {
    await backend.stop();
    await post("/status/200");
    return post("/status/200");
  },
  unavailable({ runtime, post }) {
    vi.spyOn(runtime.store.write, "claim").mockRejectedValueOnce(new StoreError("The connection broke", false));
    return post("/dear");
  },
};

/** A body with each value's type in its place. */
const shapeOf = (value) =>
  Array.isArray(value)
    ? value.slice(0, 1).map(shapeOf)
    : value && typeof value === "object"
      ? Object.fromEntries(Object.entries(value).map(([name, member]) => [name, shapeOf(member)]))
      : typeof value;

function expectAsDocumented(answer, code, { kind, status, description, retry, example }) {
  const seen = { kind: answer.headers["oncegate-error"], status: answer.status, shape: shapeOf(answer.json) };
  expect.soft(seen, `${code}: ${answer.text}`).toEqual({ kind, status, shape: shapeOf(example) });
  expect.soft(answer.text.includes(`"${code}"`), code).toBe(!description.includes("has no code"));
  const advised = { Retry: "true", "Do not retry": "false" }[retry];
  if (advised) expect.soft(answer.headers["x-should-retry"], code).toBe(advised);
}

test.each(Object.keys(CONTRACTS))(
  "under %s, every error on the page is what a caller really gets",
  async (contract) => {
    const shop = await startShop(contract);
    const { errors, endpoints, aboutErrors } = shop.reference;

    for (const [i, { status, code }] of endpoints.find(({ path }) => path === "/own/:code").ownErrors.entries()) {
      const answer = await shop.post(`/own/${Object.keys(OWN)[i]}`);
      expect([answer.status, answer.text.includes(`"${code}"`)]).toEqual([
        status,
        !aboutErrors[0].includes("only a message"),
      ]);
    }
    for (const status of [404, 500]) {
      const { headers, json } = await shop.post(`/status/${status}`);
      const isPassedOn = headers["oncegate-error"] === undefined && json[0] === "the backend's own";
      expect(isPassedOn).toBe(status === 404 || !aboutErrors[1].includes("5xx is replaced"));
    }

    const cases = errors.flatMap(({ code, cases }) => cases.map((documented) => ({ code, documented })));
    const order = Object.keys(PROVOKE);
    for (const { code, documented } of cases.sort(
      (a, b) => order.indexOf(a.documented.kind) - order.indexOf(b.documented.kind),
    )) {
      const withoutRedis =
        code === "rate_limit_unavailable" &&
        (await startShop(contract, { redisUrl: `redis://127.0.0.1:${await freePort()}` }));
      const answer = await (withoutRedis ? withoutRedis.post("/orders") : PROVOKE[documented.kind](shop));
      expectAsDocumented(answer, code, documented);
    }
  },
);

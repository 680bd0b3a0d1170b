import { expect, test } from "vitest";
import { resolveConfig } from "../base/config/resolve.ts";
import { startGate } from "../testing/gate.ts";
import { startBackend } from "../testing/http.ts";

const routes = { "POST /orders": { price: 2, handler: () => ({}) } };
const deal = {
  allowance: 7001,
  spendLimit: 7002,
  concurrency: 7003,
  pools: { standard: { limit: 7004, burst: 7005 }, megacorp_tokens: { limit: 7006, counts: ["input"] } },
  quotas: { megacorp_seats: 7007 },
};
const metered = { "POST /chats": { meter: { rates: { input: 1 }, estimate: { input: 1 } }, handler: () => ({}) } };

async function published(plans) {
  const gate = await startGate({ plans, routes: { ...routes, ...metered } });
  await gate.ops("PUT /plans/shop/megacorp/pools/standard", { body: { limit: 7008 } });
  return [(await gate.call("GET /reference/shop")).text, (await gate.call("GET /reference/shop/openapi.json")).text];
}

const SECRETS = /megacorp|7,?00[1-8]/;

test("the page and the OpenAPI document give the names and figures of listed plans only", async () => {
  const starter = { pools: { standard: { limit: 4321 } } };
  for (const text of await published({ megacorp: { ...deal, listed: true }, starter })) expect(text).toMatch(SECRETS);
  for (const text of await published({ megacorp: deal, starter: { ...starter, listed: true } })) {
    expect(text).not.toMatch(SECRETS);
    expect(text).toMatch(/starter.*4,321/s);
  }
  for (const text of await published({ megacorp: deal, starter })) {
    expect(text).not.toMatch(SECRETS);
    expect(text).not.toMatch(/starter|4,?321|has no rate limit/);
    expect(text).toContain("Each route counts against one pool");
  }
});

test("with reference: false its path is the backend's or a mount, and no error links there", async () => {
  const backend = await startBackend((request, response) => response.end(`The backend's ${request.url}`));
  const shop = { name: "shop", mount: "/", upstream: backend.url };
  const gate = await startGate({ apis: [shop], reference: false });
  expect((await (await gate.customer()).call("GET /reference/shop")).text).toBe("The backend's /reference/shop");
  expect(await gate.call("GET /reference/shop/openapi.json")).toMatchObject({
    status: 401,
    json: { type: "about:blank" },
  });
  expect((await gate.ops("GET /nowhere")).json.type).toBe("about:blank");
  expect((await gate.ops("GET /openapi.json")).status).toBe(200);

  const apis = [{ ...shop, mount: "/reference" }];
  expect(resolveConfig({ apis, reference: false }).apis[0].mount).toBe("/reference");
  expect(() => resolveConfig({ apis })).toThrow(/mount: These paths are reserved: .*\/reference/);
});

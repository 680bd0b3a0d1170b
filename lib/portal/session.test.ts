import { describe, expect, test } from "vitest";
import { resolveConfig } from "../base/config/resolve.ts";
import { DATABASES, startGate } from "../testing/gate.ts";
import { startBackend, tally, times } from "../testing/http.ts";
import { PORTAL_LIMITS } from "./limits.ts";
import { startPortal } from "./testing/fixtures.ts";

describe.each(DATABASES)("on %s", (database) => {
  test("a link works once, within 15 minutes and on its own portal, and its session for 12 hours", async () => {
    const { customer, linkFor, redeem, portal, clock, ops } = await startPortal({ database });
    const acme = await customer();
    const [url, late] = [await linkFor(acme), await linkFor(acme)];
    expect(url).toMatch(/^http:\/\/gate\.test\/portal\/shop\/link#oglink_\w{40}$/);
    expect((await redeem(url, "twin")).status).toBe(401);
    clock.advance(15 * 60_000 - 1);
    const answers = await times(5, () => redeem(url));
    expect(tally(answers)).toEqual({ 200: 1, 401: 4 });
    const setCookie = answers.find(({ status }) => status === 200).headers["set-cookie"];
    expect(setCookie).toMatch(
      /^oncegate_portal=\w+; Max-Age=43200; Path=\/portal\/shop\/api; HttpOnly; SameSite=Strict$/,
    );
    clock.advance(1);
    expect((await redeem(late)).status).toBe(401);

    const session = portal({ cookie: setCookie.split(";")[0] });
    clock.advance(12 * 3_600_000 - 2);
    expect((await session("GET /account")).json.id).toBe(acme.id);
    clock.advance(1);
    expect((await session("GET /account")).status).toBe(401);

    const make = () => ops(`POST /customers/${acme.id}/portal-links`, { key: "k" });
    expect([(await make()).json.url, (await make()).json.url]).toEqual([expect.any(String), undefined]);
  });

  test("signing out, an operator, and disabling the customer each end sessions for good", async () => {
    const { customer, signIn, linkFor, redeem, ops } = await startPortal({ database });
    const [acme, other] = [await customer(), await customer()];
    const [first, second, bystander] = [await signIn(acme), await signIn(acme), await signIn(other)];
    const statuses = (...sessions) => Promise.all(sessions.map(async (call) => (await call("GET /account")).status));
    await first("DELETE /session");
    expect(await statuses(first, second)).toEqual([401, 200]);
    await ops(`DELETE /customers/${acme.id}/portal-sessions`);
    expect(await statuses(second, bystander)).toEqual([401, 200]);

    const [third, unused] = [await signIn(acme), await linkFor(acme)];
    await ops(`PATCH /customers/${acme.id}`, { body: { disabled: true } });
    expect((await ops(`POST /customers/${acme.id}/portal-links`)).status).toBe(409);
    await ops(`PATCH /customers/${acme.id}`, { body: { disabled: false } });
    expect(await statuses(third, bystander)).toEqual([401, 200]);
    expect((await redeem(unused)).status).toBe(401);
  });
});

test("the portal shows the vendor's name to anyone, and the rest only to a customer", async () => {
  const brand = { title: "Shop Cloud", logo: "https://cdn.example/logo.svg", color: "#3b3fd8" };
  const { portal, signIn, customer, linkFor } = await startPortal({
    api: { portal: { ...brand, topUpUrl: "https://pay.example/?c={customer_id}&e={external_id}" } },
    config: { publicUrl: "https://api.example" },
  });
  expect((await portal()("GET /session")).json).toEqual({ ...brand, signed_in: null });
  const acme = await customer({ externalId: "a&b $&" });
  expect(await linkFor(acme)).toMatch(/^https:\/\/api\.example\/portal\/shop\/link#/);
  expect((await (await signIn(acme))("GET /session")).json.signed_in).toMatchObject({
    top_up_url: `https://pay.example/?c=${acme.id}&e=a%26b%20%24%26`,
    features: { api_keys: true, jobs: true, webhooks: true },
  });
});

test("only an API with a portal reserves its path, and its portal has only the calls that the API can use", async () => {
  const { customer, ops, signIn } = await startPortal({
    api: { routes: { "ALL /*": { public: true } }, builtins: {}, authenticate: () => null },
  });
  const acme = await customer();
  for (const path of ["/portal", "/portal/plain/api/session", "/portal/shopping"]) {
    expect((await acme.call(`GET ${path}`)).json, path).toEqual({ from: "the backend" });
  }
  const session = await signIn(acme);
  for (const line of ["POST /api-keys", "GET /jobs", "POST /webhooks", "PATCH /account"])
    expect((await session(line)).status, line).toBe(404);
  const refused = await ops(`POST /customers/${(await customer({ api: "plain" })).id}/portal-links`);
  expect(refused.json.detail).toBe("The API plain has no portal. Give it portal: true in the config.");
  const apis = [
    { name: "a", portal: true, routes: {} },
    { name: "b", mount: "/portal/a/b", routes: {} },
  ];
  expect(() => resolveConfig({ apis })).toThrow("apis[1].mount: The portal of a is served there");
});

test.each([
  [true, expect.stringMatching(/^sandbox/)],
  [false, undefined],
])(
  "with portal: %s and an admin port, an upstream's page has the policy %s, and never a portal's cookie",
  async (portal, policy) => {
    const backend = await startBackend((_, response) =>
      response
        .writeHead(200, { "content-type": "text/html", "set-cookie": ["oncegate_portal=planted", "own=1"] })
        .end("<p>"),
    );
    const apis = [
      { name: "site", upstream: backend.url, routes: { "GET /page": { public: true } } },
      { name: "shop", portal, routes: {} },
    ];
    const { call } = await startGate({ apis }, { separateAdmin: true });
    const { headers } = await call("GET /api/site/page", { headers: { cookie: "oncegate_portal=secret; own=1" } });
    expect([headers["content-security-policy"], headers["set-cookie"]]).toEqual([policy, "own=1"]);
    expect(backend.runs[0].headers.cookie).toBe("own=1");
  },
);

test("a customer's flood of the portal is refused, and takes nothing from its plan or from another customer", async () => {
  const { customer, signIn, clock } = await startPortal();
  const [acme, other] = [await customer(), await customer()];
  const [first, second, bystander] = [await signIn(acme), await signIn(acme), await signIn(other)];
  const { reads, changes, downloads } = PORTAL_LIMITS;
  const either = (i) => (i % 2 ? first : second);
  expect(tally(await times(reads + 10, (i) => either(i)("GET /webhooks")))).toEqual({ 200: reads, 429: 10 });
  expect(tally(await times(changes + 10, (i) => either(i)("POST /api-keys")))).toEqual({
    201: 49,
    409: changes - 49,
    429: 10,
  });
  expect(tally(await times(downloads + 2, () => first("GET /ledger?format=csv")))).toEqual({ 200: downloads, 429: 2 });
  expect([(await bystander("GET /account")).status, (await bystander("POST /api-keys")).status]).toEqual([200, 201]);
  clock.advance("61s");
  expect((await first("GET /account")).json.pools).toMatchObject([{ pool: "standard", used: 0 }]);
  // An account that is full of API keys can still rotate them.
  expect((await first(`POST /api-keys/${acme.apiKeyId}/roll`)).status).toBe(201);
});

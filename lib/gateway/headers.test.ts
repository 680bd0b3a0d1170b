import { describe, expect, test } from "vitest";
import { z } from "zod";
import { startGate, startShop } from "../testing/gate.ts";
import { latch, sendJson, startBackend } from "../testing/http.ts";

describe("an answer's URLs", () => {
  const respond = ({ headers: { host } }, response) =>
    sendJson(
      response,
      200,
      { next: `http://${host}/items?page=2` },
      {
        link: [
          `<http://${host}/items?page=2>; rel="next", <https://docs.example/a>; rel="help"`,
          "</items>; rel=first",
        ],
        "content-location": "/items/1",
        refresh: `5; url=http://${host}/items`,
      },
    );

  test.each([false, true])("point at the gateway, with preserveHost %s", async (preserveHost) => {
    const backend = await startBackend(respond);
    const gate = await startGate({ mount: "/shop", upstream: { url: backend.url, preserveHost } });
    const { headers, json } = await (await gate.customer()).call("GET /items");
    expect(headers).toMatchObject({
      link: '<http://gate.test/shop/items?page=2>; rel="next", <https://docs.example/a>; rel="help", </shop/items>; rel=first',
      "content-location": "/shop/items/1",
      refresh: "5; url=http://gate.test/shop/items",
    });
    expect(json.next).toBe(`${preserveHost ? "http://gate.test" : backend.url}/items?page=2`);
  });
});

test.each([
  ["audio/mpeg", {}, {}],
  ["application/vnd.amazon.eventstream", {}, {}],
  ["text/plain", { stream: true }, { "content-length": 2 }],
])("%s on a priced route with %j is passed on as it is made, and charged", async (type, options, headers) => {
  const end = latch();
  const { call, gate, row } = await startShop(
    async (_, response) => {
      response.writeHead(200, { "content-type": type, ...headers }).write("a");
      await end;
      response.end("b");
    },
    { routes: { "POST /speech": { price: 3, ...options } } },
  );
  const response = await call.raw("POST /speech", { key: "k" });
  end.open();
  expect(await response.text()).toBe("ab");
  await gate.idle();
  expect([(await call("POST /speech", { key: "k" })).text, (await row()).balance]).toEqual(["ab", 7]);
});

test("a HEAD on a priced GET is free, unless its redirect may be what is sold or it has a price of its own", async () => {
  const { call, row } = await startShop(
    ({ url }, response) => response.writeHead(url === "/link" ? 302 : 200, { location: "https://cdn.example/a" }).end(),
    {
      plans: { default: { quotas: { downloads: 5 } } },
      routes: { "GET /*": { price: 3, quota: { downloads: 1 } }, "HEAD /own": { price: 1 } },
    },
  );
  const charged = async (line) => (await call(line)).headers["x-credits-charged"];
  expect([await charged("HEAD /file"), await charged("HEAD /link"), await charged("HEAD /own")]).toEqual([
    "0",
    "3",
    "1",
  ]);
  expect(await row()).toMatchObject({ balance: 6, reserved: 0, quotas: { downloads: { active: 1, reserved: 0 } } });
});

test("a body that gains the contract's charge field loses its strong validator and its digest", async () => {
  const { call } = await startShop((_, response) => sendJson(response, 200, {}, { etag: '"v1"', "content-md5": "x" }), {
    contract: { extends: "standard", replay: { chargeField: "cost" } },
    routes: { "GET /x": { price: 2 } },
  });
  const { json, headers } = await call("GET /x");
  expect([json, headers.etag, headers["content-md5"]]).toEqual([{ cost: 2 }, 'W/"v1"', undefined]);
});

test("a long path and a long query take turns, and mean what short ones do", async () => {
  const { gate, call, id } = await startShop(undefined, { routes: { "GET /x": { price: 2 }, "ALL /*": {} } });
  const { headers } = await call(`GET ${"/".repeat(3000)}x?${"a=1&".repeat(1000)}`);
  expect(headers["x-credits-charged"]).toBe("2");
  const { owners } = (await gate.ops("GET /shares")).json;
  expect(owners.map(({ owner, customer_id }) => customer_id ?? owner).sort()).toEqual([id, "unknown"]);
});

test("a cookie can be the credential: it is sent to authenticate, cached by, and named in Vary", async () => {
  const accounts = await startBackend(({ headers: { cookie } }, response) =>
    sendJson(response, cookie ? 200 : 401, { customer: cookie }),
  );
  const handler = ({ customer }) => ({ body: customer.externalId });
  const gate = await startGate({
    authenticate: { url: accounts.url, headers: ["Cookie"] },
    routes: { "GET /me": { handler } },
  });
  const me = (cookie) => gate.call("GET /me", { headers: { cookie, authorization: "Bearer unrelated" } });

  for (const [cookie, id] of [
    ["s=1", "s=1"],
    ["s=2", "s=2"],
    ["oncegate_session=secret; s=1", "s=1"],
  ]) {
    expect(await me(cookie)).toMatchObject({ json: id, headers: { vary: "cookie", "cache-control": "private" } });
  }
  expect(accounts.runs.map(({ headers }) => [headers.cookie, headers.authorization])).toEqual([
    ["s=1", undefined],
    ["s=2", undefined],
  ]);
});

test("a public answer is not shared where a function may have read any header as the credential", async () => {
  const handler = () => ({ headers: { "cache-control": "public, max-age=60" } });
  const gate = await startGate({ authenticate: () => ({ customer: 1 }), routes: { "GET /x": { handler } } });
  expect((await gate.call("GET /x")).headers).toMatchObject({ vary: "*", "cache-control": "public, max-age=60" });
});

describe("CORS", () => {
  const cors = ({ headers }) => [headers["access-control-allow-origin"], headers["access-control-allow-credentials"]];

  test("left to the backend, lets a page read our errors, but with a cookie only a page that the backend trusts", async () => {
    const allowed = {
      "access-control-allow-origin": "https://app.example",
      "access-control-allow-credentials": "true",
    };
    const { gate, call } = await startShop((_, response) => response.writeHead(204, allowed).end(), {
      routes: { "POST /x": { price: 99 } },
    });
    const from = (origin, more) => call("POST /x", { headers: { origin, ...more } });
    const refused = await from("https://any.example");
    expect([refused.status, ...cors(refused)]).toEqual([402, "https://any.example", "true"]);
    expect(refused.headers["access-control-expose-headers"]).toContain("x-request-id");

    await gate.call("OPTIONS /x", {
      headers: { origin: "https://app.example", "access-control-request-method": "POST" },
    });
    expect(cors(await from("https://app.example", { cookie: "s=1" }))).toEqual(["https://app.example", "true"]);
    expect(cors(await from("https://any.example", { cookie: "s=1" }))).toEqual(["https://any.example", undefined]);
  });

  test.each(["capacitor://localhost", "ionic://localhost", "tauri://localhost", "chrome-extension://abcdef"])(
    "takes the origin %s",
    async (origin) => {
      const { call } = await startShop(undefined, { cors: [`${origin}/`] });
      expect(cors(await call("GET /x", { headers: { origin } }))).toEqual([origin, "true"]);
      expect(cors(await call("GET /x", { headers: { origin: "null" } }))).toEqual([undefined, undefined]);
    },
  );
});

test("a burst refusal's RateLimit agrees with its Retry-After, and X-RateLimit still describes the window", async () => {
  const { call } = await startShop(undefined, {
    plans: { default: { pools: { standard: { limit: 100, burst: 2 } } } },
  });
  await call("GET /x");
  expect((await call("GET /x")).headers.ratelimit).toBe('"standard";r=98;t=60');
  expect((await call("GET /x")).headers).toMatchObject({
    "retry-after": "1",
    ratelimit: '"standard-burst";r=0;t=1',
    "ratelimit-policy": '"standard";q=100;w=60, "standard-burst";q=2;w=1',
    "x-ratelimit-remaining": "98",
  });
});

test("a mistake in a contract's own limit headers does not cost a charged call its answer", async () => {
  const limitHeaders = ({ used }) => (used === 1 ? { "X-Left": 9, "x-plan": "✓" } : null.oops);
  const plans = { default: { pools: { standard: { limit: 10 } } } };
  const { call } = await startShop(undefined, { plans, contract: { extends: "standard", limitHeaders } });
  expect(await call("GET /x")).toMatchObject({ status: 201, headers: { "x-left": "9" } });
  expect(await call("GET /x")).toMatchObject({ status: 201, headers: { "x-ratelimit-remaining": "8" } });
});

test("an OpenAPI document has a named schema among its components, and no $defs", async () => {
  const tag = z.object({ name: z.string() }).meta({ id: "Tag" });
  const tree = z
    .object({
      tag,
      get children() {
        return z.array(tree);
      },
    })
    .meta({ id: "Tree" });
  const query = z.object({ tags: z.array(z.string()).meta({ id: "Tags" }) }).meta({ id: "Filter" });
  const job = { type: "grow", backoff: [] };
  const { gate } = await startShop(undefined, {
    routes: {
      "POST /a": { body: z.object({ tag }), query },
      "POST /models/:model:grow": { body: z.object({ tag, tree }), response: z.object({ tree }), job },
    },
  });
  const { json: document, text } = await gate.call("GET /reference/shop/openapi.json");
  expect(text).not.toContain("$defs");
  for (const [, pointer] of text.matchAll(/"\$ref": ?"#\/([^"]+)"/g)) {
    expect([pointer, typeof pointer.split("/").reduce((at, name) => at?.[name], document)]).toEqual([
      pointer,
      "object",
    ]);
  }
  const { PostARequest, PostModelsByModelGrowRequest } = document.components.schemas;
  for (const { properties } of [PostARequest, PostModelsByModelGrowRequest]) {
    expect(properties.tag).toEqual({ $ref: "#/components/schemas/Tag" });
  }
  expect(document.paths["/a"].post.parameters[0]).toMatchObject({
    name: "tags",
    schema: { $ref: "#/components/schemas/Tags" },
  });
  expect(Object.keys(document.paths)).toContain("/models/{model}:grow");
});

test("an OpenAPI document gives any JSON value no schema that holds itself", async () => {
  const routes = { "POST /whole": { body: z.json() }, "POST /part": { body: z.object({ value: z.json() }) } };
  const { gate } = await startShop(undefined, { routes });
  const { schemas } = (await gate.call("GET /reference/shop/openapi.json")).json.components;
  const value = schemas[schemas.PostPartRequest.properties.value.$ref.split("/").at(-1)];
  expect([schemas.PostWholeRequest, value]).toEqual([{}, {}]);
});

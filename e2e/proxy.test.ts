import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { MIB } from "../lib/base/util/units.ts";
import { sendJson, startBackend } from "../lib/testing/http.ts";
import { head, openSocket, rawCall } from "./support/raw.ts";
import { configOf, startServer } from "./support/test-server.ts";

async function proxy(respond, api, top) {
  const backend = await startBackend(respond);
  const server = await startServer({ config: configOf({ upstream: backend.url, ...api?.(backend) }, top) });
  const customer = await server.customer();
  const auth = { authorization: `Bearer ${customer.secret}` };
  const raw = (line, headers, body) => rawCall(server.url, line, { ...auth, ...headers }, body);
  return { backend, server, auth, raw, ...customer };
}

test("the path and the query go on as sent, less the mount and dot segments", async () => {
  const { backend, raw } = await proxy(undefined, ({ url }) => ({ mount: "/shop", upstream: `${url}/base/` }));
  const targets = ["/files/a%2Fb", "/files//a/", "/x?a=1&a=2&b=%20+&c='\"|{}", "/%E8%zz?", "/a;b=c"];
  for (const target of [...targets, "/a/../b/./c", "", "/../shop/d"]) await raw(`GET /shop${target}`);
  expect(backend.runs.map(({ url }) => url)).toEqual([...targets, "/b/c", "/", "/d"].map((target) => `/base${target}`));
  expect(await raw("GET /shop/%2e%2e/other")).toMatch(/^HTTP\/1.1 404/);
});

test("the upstream hears who is calling from us, and never from the caller", async () => {
  const { backend, raw, id } = await proxy(undefined, ({ url }) => ({
    upstream: { url, headers: { "X-Secret": "ours" } },
  }));
  const answer = await raw("POST /x", {
    "Oncegate-Customer": "cus_other",
    Oncegate_Plan: "gold",
    "X Own": "1",
    "X-Forwarded-For": "203.0.113.9",
    X_Request_Id: "mine",
    "X-HTTP-Method-Override": "DELETE",
    "X-Secret": "theirs",
    "Idempotency-Key": "k",
    Cookie: "a=1; oncegate_session=s; b=2",
    Connection: "keep-alive, X-Hop, Oncegate-Customer",
    "X-Hop": "1",
    "X-Own": "caf\xe9",
  });
  expect(backend.runs[0].headers).toEqual({
    host: new URL(backend.url).host,
    connection: "keep-alive",
    "content-length": "0",
    "accept-encoding": "identity",
    cookie: "a=1; b=2",
    "idempotency-key": expect.stringMatching(/^op_/),
    "oncegate-customer": id,
    "oncegate-plan": "default",
    "x-forwarded-for": "127.0.0.1",
    "x-forwarded-host": "gate.test",
    "x-forwarded-proto": "http",
    "x-own": "caf\xe9",
    "x-request-id": /x-request-id: (\w+)/.exec(answer)[1],
    "x-secret": "ours",
  });
});

test("with trustProxy, only what the proxy itself added is believed", async () => {
  const { backend, raw } = await proxy(undefined, undefined, { trustProxy: true });
  await raw("GET /x", { "X-Forwarded-For": "198.51.100.1, 203.0.113.9", "X-Forwarded-Proto": "https" });
  expect(backend.runs[0].headers).toMatchObject({ "x-forwarded-for": "203.0.113.9", "x-forwarded-proto": "https" });
});

test("bodiless answers, cookies, redirects and pages pass whole", async () => {
  const { backend, server, call } = await proxy(({ url, headers }, response) => {
    const answers = {
      "/204": [204],
      "/304": [304, { "content-length": 42 }],
      "/head": [200, { "content-length": 42 }],
      "/cookies": [200, { "set-cookie": ["a=1", "oncegate_session=planted", "b=2"] }],
      "/moved": [308, { location: `http://${headers.host}/new?a=1` }],
      "/away": [302, { location: "https://example.com/new" }],
      "/page": [200, { "content-type": "text/html" }],
    };
    response.writeEarlyHints({ link: "</a.css>; rel=preload" });
    response.writeHead(...answers[url]).end();
  });
  expect((await call("POST /204", { key: "k" })).status).toBe(204);
  expect(await call("GET /304")).toMatchObject({ status: 304, headers: { "content-length": "42" } });
  expect(await call("HEAD /head")).toMatchObject({ status: 200, headers: { "content-length": "42" } });
  expect((await call.raw("GET /cookies")).headers.getSetCookie()).toEqual(["a=1", "b=2"]);
  expect((await call("POST /moved")).headers.location).toBe(`${server.url}/new?a=1`);
  expect((await call("GET /away")).headers.location).toBe("https://example.com/new");
  expect((await call("GET /page")).headers["content-security-policy"]).toMatch(/^sandbox(?!.*allow-same-origin)/);
  expect(backend.runs).toHaveLength(7);
});

test("11 MiB gets a 413, with a length or in chunks, and 10 MiB arrives whole", async () => {
  const { backend, call } = await proxy();
  const body = Buffer.alloc(11 * MIB, "abc");
  expect((await call("POST /x", { key: "k", body })).json.code).toBe("body_too_large");
  expect((await call("POST /x", { key: "k", body: new Blob([body]).stream(), duplex: "half" })).status).toBe(413);
  expect((await call("POST /x", { key: "k", body: body.subarray(MIB) })).status).toBe(201);
  expect(backend.runs.map((run) => run.body.equals(body.subarray(MIB)))).toEqual([true]);
});

test("what curl, Java and old clients send by default works, also once the dashboard has loaded", async () => {
  const { backend, server, raw } = await proxy();
  await server.call("GET /dashboard");
  const upgrade = { Connection: "Upgrade, HTTP2-Settings", Upgrade: "h2c", "HTTP2-Settings": "AAEAAEAA" };
  const answers = [
    await raw("POST /x", { Expect: "100-continue", "Content-Length": 2 }, "hi"),
    await raw("POST /x", { ...upgrade, "Content-Length": 2 }, "hi"),
    await raw("POST /x", { "Transfer-Encoding": "chunked" }, "1\r\nh\r\n1\r\ni\r\n0\r\n\r\n"),
    await raw("GET http://gate.test/x", { "Content-Length": 2 }, "hi"),
  ];
  for (const answer of answers) expect(answer).toContain("HTTP/1.1 201");
  expect(backend.runs.map(({ url, body }) => `${url} ${body}`)).toEqual(Array(4).fill("/x hi"));
});

test("what the HTTP parser refuses has a request ID too", async () => {
  const { server, raw } = await proxy();
  expect(await raw("GET /x", { "X-Big": "x".repeat(40_000) })).toMatch(/^HTTP\/1.1 431.*x-request-id: req_/s);
  const answer = await raw("GET /x", { "X-Bad": "\x01" });
  const [, id] = /^HTTP\/1.1 400.*x-request-id: (\w+)/s.exec(answer);
  expect((await server.ops(`GET /requests/${id}`)).json).toMatchObject({ status: 400, outcome: "rejected" });
});

test("a body that is cut off runs nothing, and uses up no key", async () => {
  const { backend, server, auth, call } = await proxy();
  openSocket(server.url).end(`${head("POST /x", { ...auth, "Idempotency-Key": "k", "Content-Length": 10 })}half`);
  expect((await call("POST /x", { key: "k", body: "the whole" })).status).toBe(201);
  expect(backend.runs.map(({ body }) => `${body}`)).toEqual(["the whole"]);
});

test("we close an idle upstream socket before the upstream would, and keep a client's open", async () => {
  const connections = new Set();
  const { server, auth } = await proxy(({ socket }, response) => {
    connections.add(socket);
    sendJson(response, 201, {}, { "keep-alive": "timeout=600" });
  });
  const socket = openSocket(server.url);
  for (const pause of [0, 1800]) {
    await sleep(pause);
    socket.write(head("POST /x", auth));
    expect(await socket.expect(/\{\}\r\n0\r\n\r\n/)).toMatch(/^HTTP\/1.1 201.*Keep-Alive: timeout=620/s);
  }
  expect(connections.size).toBe(2);
});

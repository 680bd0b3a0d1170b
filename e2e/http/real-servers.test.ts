import { expect, onTestFinished, test } from "vitest";
import { MIB } from "../../lib/base/util/units.ts";
import { caller, sendJson, startBackend } from "../../lib/testing/http.ts";
import { startNginx, startPython } from "../support/services.ts";
import { configOf, startServer } from "../support/test-server.ts";

async function until(starting) {
  const service = await starting;
  onTestFinished(service.discard);
  return service;
}

test("a download from nginx keeps the bytes of its name, its range and its validators, also in a replay", async () => {
  const nginx = await until(
    startNginx({
      files: { "invoice.pdf": "%PDF-1.7" },
      server: `root .; add_header Content-Disposition 'attachment; filename="счёт.pdf"';`,
    }),
  );
  const routes = { "GET /invoice.pdf": { price: 5, key: "optional" } };
  const server = await startServer({ config: configOf({ upstream: nginx.url, routes }) });
  const { call, account } = await server.customer({ credits: 20 });
  const { etag } = (await caller(fetch, nginx.url)("GET /invoice.pdf")).headers;

  for (const charged of ["5", "0"]) {
    const { status, text, headers } = await call("GET /invoice.pdf", { key: "k" });
    expect([status, text, headers.etag, headers["x-credits-charged"]]).toEqual([200, "%PDF-1.7", etag, charged]);
    expect(Buffer.from(headers["content-disposition"], "latin1").toString()).toBe('attachment; filename="счёт.pdf"');
  }
  expect((await call("GET /invoice.pdf", { headers: { "if-none-match": etag } })).status).toBe(304);
  expect(await call("HEAD /invoice.pdf")).toMatchObject({ status: 200, headers: { "content-length": "8" } });
  expect(await call("GET /invoice.pdf", { headers: { range: "bytes=0-3" } })).toMatchObject({
    status: 206,
    text: "%PDF",
  });
  expect((await account()).balance).toBe(10);
});

test("nginx's cache in front never gives one customer another's answer, and still keeps a public one", async () => {
  const SAID = {
    "/max-age": { "cache-control": "max-age=60", vary: "Oncegate-Customer" },
    "/public": { "cache-control": "public, max-age=60", vary: "Oncegate-Customer" },
    "/shared": { "cache-control": "s-maxage=60", "x-accel-expires": "60" },
    "/nothing": {},
    "/open": { "cache-control": "max-age=60" },
  };
  const backend = await startBackend(({ url, headers }, response) =>
    sendJson(response, 200, { id: headers["oncegate-customer"] }, SAID[url]),
  );
  const routes = { "GET /open": { public: true }, "ALL /*": {} };
  const server = await startServer({
    config: configOf({ upstream: backend.url, routes, builtins: { account: "/me" } }),
  });
  const nginx = await until(
    startNginx({
      http: "proxy_cache_path cache keys_zone=answers:1m;",
      server: `location / { proxy_pass ${server.url}; proxy_cache answers; proxy_cache_valid 200 1m; }`,
    }),
  );
  const customers = [await server.customer(), await server.customer()];
  const get = caller(fetch, nginx.url);

  for (const path of ["/max-age", "/public", "/shared", "/nothing", "/me"]) {
    for (const { id, secret } of [...customers, ...customers]) {
      expect([path, (await get(`GET ${path}`, { headers: { "x-api-key": secret } })).json.id]).toEqual([path, id]);
    }
    expect((await get(`GET ${path}`)).status).toBe(401);
  }
  for (const _ of [1, 2]) await get("GET /open");
  const reached = (path) => backend.runs.filter(({ url }) => url === path).length;
  expect(["/max-age", "/public", "/open"].map(reached)).toEqual([4, 2, 1]);
});

const PYTHON = `
class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        if self.path == "/eager":
            self.handle_expect_100()
            self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(201 if self.path == "/eager" else 413)
        self.send_header("Content-Length", "2")
        if self.path == "/closing":
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(b"no")
        self.close_connection = self.path != "/eager"

    def log_message(self, *args):
        pass
`;

test("Python's refusal of an upload that it never reads, and its unasked 100 Continue, are its answers", async () => {
  const python = await until(startPython(PYTHON));
  const server = await startServer({ config: configOf({ upstream: python.url }) });
  const { call } = await server.customer();
  const body = Buffer.alloc(8 * MIB);

  for (let i = 0; i < 10; i++) {
    const { status } = await call(`POST ${i % 2 ? "/closing" : "/silent"}`, { key: "k", body });
    expect(status).toBe(413);
  }
  expect((await call("POST /eager", { key: "k", body: {} })).status).toBe(201);
  expect((await server.ops("GET /idempotency-keys?state=held")).json.data).toEqual([]);
});

import { expect, test } from "vitest";
import { resolveConfig } from "../../base/config/resolve.ts";
import { parseTarget } from "../../base/http/paths.ts";
import { valueFor } from "../../domain/pricing/quote.ts";
import { Router } from "./router.ts";

function routerOf(routes) {
  const router = new Router(
    resolveConfig({ apis: [{ name: "a", upstream: "http://127.0.0.1:1", routes }] }).apis[0].routes,
  );
  return (line) => router.find(line.split(" ")[0], parseTarget(line.split(" ")[1]).path);
}

const find = routerOf({
  "POST /v1/run": { price: 5 },
  "POST /v1/items/:id/run": { price: 6 },
  "GET /v1/items/:id": {},
  "GET /v1/items/export": { price: 7 },
  "GET /v1/paid/*": { price: 8 },
  "GET /v1/città": { price: 9 },
  "GET /status": { public: true },
  "GET /docs/*": { public: true },
  "ALL /*": {},
});

test.each([
  ["GET /v1/items/export", "GET /v1/items/export"],
  ["GET /v1/items/7", "GET /v1/items/:id"],
  ["HEAD /v1/items/7", "GET /v1/items/:id"],
  ["GET /v1/items/a%2Fb", "GET /v1/items/:id"],
  ["DELETE /v1/items/7", "ALL /*"],
  ["GET /v1/items/", "ALL /*"],
  ["GET /docs/a/b", "GET /docs/*"],
  ["GET /v1/citt%C3%A0", "GET /v1/città"],
  ["GET /", "ALL /*"],
])("%s takes the most specific route, %s", (line, name) => {
  expect(find(line).route.name).toBe(name);
});

test.each([
  ..."/v1/run/ /V1/RUN /v1/%72un /v1%2Frun //v1//run /v1/run;x=1 /v1;a/run /v1/run.json /v1/run.xml /v1/run.tar.gz /v1/run. /v1/run.a.b.c.d.e.f /v1/run%2Ecsv /v1/run/.xml /v1/run.JSON/ /v1\\run /v1/run%20 /x/../v1/run /x/%2e%2E/v1/run /x/..;/v1/run /x/..%2Fv1/run /v1/./run#x"
    .split(" ")
    .map((path) => [`POST ${path}`, 5]),
  ["POST /V1/items/a%2Fb/run", 6],
  ["GET /v1/items/EXPORT", 7],
  ["GET /v1/items/export.json", 7],
  ["GET /V1/Paid/x", 8],
  ["GET /docs/..%2Fv1/paid/x", 8],
  ["GET /v1/citt%c3%a0", 9],
])("%s costs what a lenient backend's route would", (line, price) => {
  expect(valueFor(find(line).route.price)).toBe(price);
});

test.each(["GET /STATUS", "GET /status/", "GET /Docs/a", "GET /docs/..%2Fsecret", "GET /docs/..;/secret"])(
  "%s is not public",
  (line) => {
    expect(find(line).route.name).toBe("ALL /*");
  },
);

test("a lenient reading is never cheaper than the wildcard", () => {
  const find = routerOf({ "GET /cheap": { price: 1 }, "ALL /*": { price: 4 } });
  expect([valueFor(find("GET /cheap").route.price), valueFor(find("GET /CHEAP").route.price)]).toEqual([1, 4]);
});

test("a hidden climb out of the listed routes matches nothing", () => {
  const find = routerOf({ "GET /files/:name": {} });
  expect([find("GET /files/..%2Fadmin"), find("GET /FILES/a")]).toEqual([undefined, undefined]);
});

test("a lenient reading does not escape into the wildcard's pool", () => {
  const find = routerOf({ "POST /run": {}, "ALL /*": { pool: "roomy" } });
  expect(find("POST /run/").route).toMatchObject({ name: "POST /run", pool: undefined });
});

test("an ending that a route names is that route's, and any other is the route's without it", () => {
  const find = routerOf({
    "GET /export": { price: 1 },
    "GET /export.pdf": { price: 9 },
    "GET /models/gpt-4.1": { price: 3 },
    "GET /account": { handler: () => ({}) },
    "ALL /*": {},
  });
  const names = [
    "/Export.PDF",
    "/export.pdf.gz",
    "/export.csv",
    "/models/gpt-4.1.xml",
    "/account.css",
    "/exports.xml",
  ].map((path) => find(`GET ${path}`).route.name);
  expect(names).toEqual([
    "GET /export.pdf",
    "GET /export.pdf",
    "GET /export",
    "GET /models/gpt-4.1",
    "ALL /*",
    "ALL /*",
  ]);
});

test.each([
  ["/models/gemini-2.5:generate", "POST /models/:model:generate", { model: "gemini-2.5" }],
  ["/models/ft:a:b:generate", "POST /models/:model:generate", { model: "ft:a:b" }],
  ["/models/m%3AGenerate.xml", "POST /models/:model:generate", { model: "m" }],
  ["/models/m:countTokens", "POST /models/:model:countTokens", { model: "m" }],
  ["/models/m:other", "POST /models/:model", { model: "m:other" }],
  ["/models/:generate", "POST /models/:model", { model: ":generate" }],
  ["/models/all:generate", "POST /models/all:generate", {}],
])("a parameter can end in a verb: %s is %s", (path, name, params) => {
  const find = routerOf({
    "POST /models/:model": {},
    "POST /models/:model:generate": { price: 2 },
    "POST /models/:model:countTokens": {},
    "POST /models/all:generate": {},
  });
  const match = find(`POST ${path}`);
  expect([match.route.name, match.params]).toEqual([name, params]);
});

import { expect, test } from "vitest";
import { startShop } from "../../testing/gate.ts";
import { sendJson } from "../../testing/http.ts";

async function start(api) {
  const shop = await startShop((_, response) => sendJson(response, 200, {}), api);
  const using = ({ id, secret }) => {
    const call = (line, options) => shop.call(line, { ...options, headers: { authorization: `Bearer ${secret}` } });
    return { id, call, status: async (line, options) => (await call(line, options)).status };
  };
  return {
    ...shop,
    keyWith: async (...scopes) =>
      using((await shop.gate.ops(`POST /customers/${shop.id}/api-keys`, { body: { scopes } })).json),
    roll: async ({ id }) => using((await shop.gate.ops(`POST /api-keys/${id}/roll`)).json),
  };
}

test("a key with scopes reaches public routes and those in its scopes, and no replay of any other", async () => {
  const { keyWith, call, backend, row } = await start({
    builtins: { account: "/account", webhooks: "/webhooks" },
    routes: {
      "GET /orders": { scope: "orders:read" },
      "POST /orders": { scope: "orders:write", price: 2 },
      "GET /plain": {},
      "GET /status": { public: true },
    },
  });
  expect((await call("POST /orders", { key: "k" })).status).toBe(200);
  const reader = await keyWith("orders:read", "account");
  const lines = ["GET /orders", "GET /status", "GET /account", "GET /plain", "GET /webhooks", "POST /orders"];
  const statuses = (key) => Promise.all(lines.map((line) => key.status(line, { key: "k" })));
  expect(await statuses(reader)).toEqual([200, 200, 200, 403, 403, 403]);
  expect(await statuses(await keyWith())).toEqual([403, 200, 403, 403, 403, 403]);

  const refused = await reader.call("POST /orders", { key: "new" });
  expect(refused.json).toMatchObject({
    code: "forbidden",
    detail: "POST /orders needs the scope orders:write, and this API key has only orders:read, account.",
  });
  expect(backend.runs.filter(({ method }) => method === "POST")).toHaveLength(1);
  expect(await row()).toMatchObject({ balance: 8, reserved: 0 });
  expect(
    (await (await keyWith("orders:write")).call("POST /orders", { key: "k" })).headers["idempotent-replayed"],
  ).toBe("true");
});

test("no other reading of a path loosens a scope", async () => {
  const { keyWith } = await start({
    routes: {
      "ALL /*": { scope: "rest" },
      "GET /admin": { scope: "admin" },
      "GET /docs/*": { public: true },
      "GET /items/:id": { scope: "items" },
      "GET /items/:id/secrets": { scope: "admin" },
      "GET /items/:id/data.csv": { scope: "items" },
      "GET /twins/a/:id": { scope: "items", price: 1 },
      "GET /twins/A/:id": { scope: "admin" },
    },
  });
  const [most, admin, all] = [
    await keyWith("rest", "items"),
    await keyWith("admin"),
    await keyWith("rest", "items", "admin"),
  ];
  const disguises = ["/ADMIN", "//admin", "/admin/", "/admin.json", "/%61dmin", "/admin;x", "/docs/..%2Fadmin"];
  for (const path of [...disguises, "/items/1%2Fsecrets", "/twins/a/1", "/TWINS/a/1"]) {
    expect(await most.status(`GET ${path}`), path).toBe(403);
    expect(await all.status(`GET ${path}`), path).toBe(200);
  }
  // A backend that reads the path as it is spelt serves the catch-all, which this key lacks.
  expect(await admin.status("GET /ADMIN")).toBe(403);
  const items = await keyWith("items");
  for (const path of ["/items/1", "/items/a.b", "/items/1/data.csv"])
    expect(await items.status(`GET ${path}`), path).toBe(200);
});

test("a key with scopes polls and cancels only the jobs of its own and of the keys that it was rolled from", async () => {
  const { keyWith, roll, call, gate } = await start({
    routes: { "POST /reports": { scope: "jobs", job: { type: "report", backoff: [] } } },
  });
  const startJob = async (key) => (await key.call("POST /reports")).json.poll_url;
  const [first, sibling] = [await keyWith("jobs"), await keyWith("jobs")];
  const firstJob = await startJob(first);
  const third = await roll(await roll(first));
  const thirdJob = await startJob(third);

  const polls = (url) => Promise.all([first, third, sibling].map((key) => key.status(`GET ${url}`)));
  expect(await polls(firstJob)).toEqual([200, 200, 403]);
  expect(await polls(thirdJob)).toEqual([403, 200, 403]);
  expect(await polls(await startJob({ call }))).toEqual([403, 403, 403]);
  expect(await polls(await startJob(await gate.customer()))).toEqual([404, 404, 404]);
  expect((await call(`GET ${firstJob}`)).status).toBe(200);

  expect(await third.status(`POST ${firstJob}/cancel`, { key: "k" })).toBe(200);
  expect(await sibling.status(`POST ${firstJob}/cancel`, { key: "k" })).toBe(403);
});

import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { reservedPaths, SESSION_COOKIE } from "../../lib/base/http/paths.ts";
import { launchServer } from "../support/server.ts";
import { launchTwoNodes } from "./two-nodes.ts";

export { expect };

const SHOP_CONFIG = fileURLToPath(new URL("shop.config.mjs", import.meta.url));
export const PASSWORD = "correct horse battery staple";

/** A name that no other test on the same server has. */
export const unique = (name) => `${name} ${randomUUID().slice(0, 8)}`;

/** Makes a user and signs it in. Gives the cookie for `context.addCookies`. */
async function newSession(server, role) {
  const email = `${role}-${randomUUID().slice(0, 8)}@example.com`;
  const created = await server.ops("POST /users", { body: { email, password: PASSWORD, role } });
  expect(created.status, created.text).toBe(201);
  const url = server.adminUrl;
  const answer = await fetch(`${url}/api/ops/v1/session`, {
    method: "POST",
    headers: { origin: url, "content-type": "application/json" },
    body: JSON.stringify({ email, password: PASSWORD }),
  });
  const [, value, attributes] = new RegExp(`${SESSION_COOKIE}=([^;]+)(.*)`).exec(answer.headers.get("set-cookie"));
  const path = /path=([^;]+)/i.exec(attributes)?.[1] ?? "/";
  return { email, cookie: { name: SESSION_COOKIE, value, domain: new URL(url).hostname, path, httpOnly: true } };
}

export const test = base.extend({
  /** A config's path or source. Files that use the same one share a server, so tests make customers of their own. */
  config: [SHOP_CONFIG, { scope: "worker", option: true }],
  /** 2 for PostgreSQL and Redis. */
  nodes: [1, { scope: "worker", option: true }],
  /** Who `page` is signed in as: `test.use({ role: "support" })`, or null for nobody. */
  role: ["admin", { option: true }],

  /** The built server: see `launchServer` for `ops`, `customer` and the rest. */
  server: [
    async ({ config, nodes }, use) => {
      const server = await (nodes === 2 ? launchTwoNodes(config) : launchServer({ config }));
      await use(server);
      await server.close();
    },
    { scope: "worker" },
  ],

  /** `sessionOf(role)` gives `{ email, cookie }`, made once, since hashing a password is slow by design. */
  sessionOf: [
    async ({ server }, use) => {
      const sessions = new Map();
      await use((role) => sessions.get(role) ?? sessions.set(role, newSession(server, role)).get(role));
    },
    { scope: "worker" },
  ],

  baseURL: ({ server }, use) => use(server.adminUrl),

  /** Patterns of console errors that the test means to cause: `expectedErrors.push(/status of 409/)`. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  expectedErrors: ({}, use) => use([]),

  /** Signed in. The test fails if the console is not clean, or the page asks for a path that may be an API's. */
  async page({ page, role, sessionOf, expectedErrors }, use) {
    if (role) await page.context().addCookies([(await sessionOf(role)).cookie]);
    const complaints = [];
    page.on("pageerror", (error) => complaints.push(error.stack ?? error.message));
    page.on("console", (message) => {
      if (["error", "warning"].includes(message.type())) complaints.push(`${message.text()} ${message.location().url}`);
    });
    page.on("request", (request) => {
      const { protocol, hostname, pathname } = new URL(request.url());
      const ours =
        hostname === "127.0.0.1" && [...reservedPaths(true), "/portal"].some((path) => pathname.startsWith(path));
      if (protocol.startsWith("http") && !ours) complaints.push(`Asked for ${request.url()}`);
    });
    await use(page);
    expect(complaints.filter((text) => !expectedErrors.some((pattern) => pattern.test(text)))).toEqual([]);
  },

  /** A new customer of the shop, on `free`: `{ id, name, secret, apiKeyId, call, account }`. Paths include /api/shop. */
  async customer({ server }, use) {
    const name = unique("Acme");
    await use({ name, ...(await server.customer({ api: "shop", plan: "free", name })) });
  },

  /** `launch(options)` starts a server for this test alone, and signs `page` in to it unless `role` is null. */
  async launch({ page }, use) {
    const servers = [];
    await use(async ({ role = "admin", ...options } = {}) => {
      const server = await launchServer({ config: SHOP_CONFIG, ...options });
      servers.push(server);
      await page.context().clearCookies();
      if (role) await page.context().addCookies([(await newSession(server, role)).cookie]);
      return server;
    });
    // Or the page would go on polling a server that is gone.
    await page.goto("about:blank");
    await Promise.all(servers.map((server) => server.close()));
  },
});

/** Runs axe on the page as it is now, once nothing is loading. */
export async function expectAccessible(page) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  // Legacy mode spares a second tab, which axe needs only for frames.
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))).toEqual(
    [],
  );
}

/** A request's ID, once the log has its row. */
export async function logged(server, answer) {
  const id = answer.headers["x-request-id"];
  await expect.poll(async () => (await server.ops(`GET /requests/${id}`)).status, { intervals: [50] }).toBe(200);
  return id;
}

/** The rows of the DataTable with this label. */
export const rowsOf = (page, label) => page.getByRole("table", { name: label }).locator("[data-row]");

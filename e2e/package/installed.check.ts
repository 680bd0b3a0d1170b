import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, expect as expectPage } from "@playwright/test";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { MIB } from "../../lib/base/util/units.ts";
import { caller } from "../../lib/testing/caller.ts";
import { startBackend } from "../../lib/testing/http.ts";
import { CHROMIUM_FLAGS, findChromium } from "../../scripts/services/chromium.ts";
import { ROOT } from "../support/server.ts";
import { filesIn, newProject, run } from "./project.ts";

const { dependencies, devDependencies, scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const ours = (...names) => names.map((name) => `${name}@${dependencies[name] ?? devDependencies[name]}`);

const TYPED = `import { defineConfig } from "oncegate";
import { createClient } from "oncegate/client";

// @ts-expect-error: a price is a number
defineConfig({ apis: [{ name: "a", routes: { "POST /a": { price: "2" } } }] });
// @ts-expect-error: there is no such contract
defineConfig({ apis: [{ name: "a", contract: "standrad" }] });
// @ts-expect-error: a context has no such member
defineConfig({ apis: [{ name: "a", routes: { "GET /a": { handler: (ctx) => ({ body: ctx.costumer }) } } }] });
defineConfig({ apis: [{ name: "a", routes: { "POST /a": { meter: { rates: (ctx) => ({ [ctx.customer.plan]: 1 }), estimate: {} } } } }] });
// @ts-expect-error: a result's data has the type given
export const id: number = (await createClient({ baseUrl: "" }).get<{ id: string }>("/a")).data.id;
`;

const ORDER_TWICE = `import { createClient } from "oncegate/client";
const [baseUrl, apiKey] = process.argv.slice(1);
const order = () => createClient({ baseUrl, apiKey }).post("/v1/orders", {}, { idempotencyKey: apiKey.slice(-8) });
console.log(JSON.stringify([await order(), await order()]));`;

async function expectReplay(project, baseUrl, apiKey) {
  const output = await run(project.folder, "node", "--input-type=module", "--eval", ORDER_TWICE, baseUrl, apiKey);
  const [first, second] = JSON.parse(output);
  expect(first).toMatchObject({ status: 201, replayed: false });
  expect(second).toMatchObject({ status: 201, replayed: true, data: first.data });
}

/** Follows an error's link to its anchor, and loads the document beside it. */
async function expectReference(url, path) {
  const call = caller(fetch, "");
  const link = new URL((await call(`POST ${url}${path}`)).json.type);
  expect((await call(`GET ${link}`)).text).toContain(`id="${link.hash.slice(1)}"`);
  expect((await call(`GET ${url}${link.pathname}/openapi.json`)).json.openapi).toBe("3.1.0");
}

/** Opens a page in Chromium. The test fails if anything that it asks for is missing. */
async function open(url) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("response", (response) => response.status() >= 400 && faults.push(`${response.status()} ${response.url()}`));
  await page.goto(url, { timeout: 120_000 });
  return { page, faults };
}

async function pack(folder) {
  await run(ROOT, "npm", "pack", "--pack-destination", folder);
  const name = readdirSync(folder).find((name) => name.endsWith(".tgz"));
  expect(statSync(join(folder, name)).size).toBeLessThan(8 * MIB);
  return join(folder, name);
}

it("an install in the checkout itself builds nothing", async () => {
  // The real `prepare`, in a project with no dependencies, where a build would fail the install.
  const project = newProject();
  onTestFinished(project.remove);
  project.write("package.json", { name: "oncegate", scripts: { prepare: scripts.prepare } });
  for (const path of ["scripts/prepare.mjs", "scripts/setup/shell.mjs"]) {
    project.write(path, readFileSync(join(ROOT, path), "utf8"));
  }
  project.write("scripts/build.mjs", 'throw new Error("It built");');
  await project.install();
  expect(await run(project.folder, "npm", "ci", "--no-audit")).toContain("prepare");
});

const SOURCES = { tarball: pack, git: () => `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}` };

describe.each(Object.keys(SOURCES))("installed from %s", (source) => {
  let project;
  beforeAll(async () => {
    project = newProject();
    await project.install(await SOURCES[source](project.folder), ...ours("typescript", "@types/node"));
    for (const [path, content] of filesIn("docs/embedding.md")) project.write(path, content);
  });
  afterAll(() => project.remove());

  it("--upstream guards a backend, with the dashboard and the reference", async () => {
    const backend = await startBackend();
    const server = await project.serve("oncegate", "--upstream", backend.url, "--data", "upstream-data");
    await expectReplay(project, server.url, await server.printed(/(?<=Bearer )\w+/));
    expect(backend.runs).toHaveLength(1);
    await expectReference(server.url, "/v1/orders");

    const { page, faults } = await open(await server.printed(/http\S+\/dashboard\/setup\S+/));
    await expectPage(page.getByLabel("Email")).toBeVisible({ timeout: 60_000 });
    expect(faults).toEqual([]);
    expect(server.output()).not.toMatch(/error|cannot find/i);
  });

  it("demo serves the examples, and its link signs in to the dashboard", async () => {
    const server = await project.serve("oncegate", "demo");
    const { page, faults } = await open(await server.printed(/http\S+\/dashboard\/\S+/));
    const links = page.getByRole("navigation").getByRole("link");
    await expectPage(links.first()).toBeVisible({ timeout: 60_000 });
    for (const href of await links.evaluateAll((all) => all.map((link) => link.href))) {
      await page.goto(href);
      await expectPage(page.getByRole("heading", { level: 1 })).toBeVisible({ timeout: 60_000 });
    }
    expect(faults).toEqual([]);
  });

  it("a TypeScript config and the client get their types", async () => {
    project.write("typed.ts", TYPED);
    const compilerOptions = { module: "nodenext", strict: true, noEmit: true, skipLibCheck: false, types: ["node"] };
    project.write("tsconfig.check.json", { compilerOptions, files: ["typed.ts", "oncegate.config.ts"] });
    expect(await project.npx("tsc", "--project", "tsconfig.check.json")).toBe("");
  });

  // Both sources give the same files, and one build of a user's app is enough.
  if (source !== "tarball") return;
  describe("createGateway, as the docs show it", () => {
    beforeAll(() =>
      project.install(...ours("hono", "@hono/node-server", "jiti", "next", "react", "react-dom", "@types/react")),
    );

    async function expectEmbedded(...command) {
      const apiKey = (await project.npx("oncegate", "keys", "create", "--name", command[0])).trim();
      const { url } = await project.serve(...command);
      await expectReplay(project, `${url}/api/shop`, apiKey);
      await expectReference(url, "/api/shop/v1/orders");
    }

    it("works in a Hono app", () => expectEmbedded("jiti", "server.ts"));

    it("works in a Next.js app", async () => {
      const compilerOptions = { strict: true, skipLibCheck: true, module: "preserve", moduleResolution: "bundler" };
      project.write("tsconfig.json", { compilerOptions, include: ["app"] });
      await project.npx("next", "build");
      await expectEmbedded("next", "start", "--hostname", "127.0.0.1");
    });
  });
});

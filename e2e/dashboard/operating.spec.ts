import { once } from "node:events";
import { createServer } from "node:http";
import { expect, expectAccessible, rowsOf, test } from "./fixtures.ts";

test("the dashboard shows a target's state and history, and what recover said", async ({ page, launch }) => {
  const backend = { health: 200, finds: false };
  const http = createServer(({ method, url }, response) => {
    if (method === "POST") response.destroy();
    else
      response
        .writeHead(url.endsWith("/healthz") ? (url.startsWith("/a") ? backend.health : 200) : backend.finds ? 200 : 500)
        .end();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  try {
    const origin = `http://127.0.0.1:${http.address().port}`;
    const server = await launch({
      config: `export default { apis: [{ name: "default", mount: "/",
        upstream: { urls: ["${origin}/a", "${origin}/b"], health: "/healthz" },
        routes: { "POST /orders": { price: 2, async recover() {
          if (!(await fetch("${origin}/orders")).ok) throw new Error("The order database is down");
          return { status: 201, body: { id: "ord_1" } };
        } } } }] }`,
    });
    const { call } = await server.customer({ credits: 10 });
    await call("POST /orders", { key: "order-1" });
    const [{ id }] = (await server.ops("GET /idempotency-keys")).json.data;
    const slowly = { timeout: 30_000 };

    await page.goto(`${server.url}/dashboard/idempotency-keys/${id}`);
    const said = page.getByRole("list", { name: "What recover said" });
    await expect(said).toContainText("The order database is down", slowly);
    backend.finds = true;
    await call("POST /orders", { key: "order-1" });
    await expect(said).toContainText("It gave the answer", slowly);

    backend.health = 503;
    await page.goto(`${server.url}/dashboard/system`);
    const target = page.getByRole("listitem").filter({ hasText: `${origin}/a` });
    await expect(target.getByText("GET /healthz was answered with 503.").first()).toBeVisible(slowly);
    await target.getByText("History", { exact: true }).click();
    await expectAccessible(page);
    backend.health = 200;
    await expect(target.getByRole("listitem")).toHaveText([/^Up/, /^Down/, /^Up/], slowly);
  } finally {
    http.close().closeAllConnections();
  }
});

test("an operator pauses a route and lifts the pause, beside the config that the node runs", async ({
  page,
  launch,
}) => {
  const server = await launch({
    config: `export default { apis: [{ name: "default", mount: "/", routes: { "POST /orders": { handler: () => ({}) } } }] }`,
  });
  const { call } = await server.customer();
  const [node] = (await server.ops("GET /nodes")).json.data;
  await page.goto(`${server.url}/dashboard/system`);
  await expect(rowsOf(page, "Nodes")).toContainText(node.config);

  await page.getByRole("button", { name: "New pause" }).click();
  await page.getByLabel("Route").selectOption("POST /orders");
  await page.getByLabel("Message").fill("Back at 14:00 UTC, once the <b>orders</b> database has moved.");
  await page.getByRole("button", { name: "Pause", exact: true }).click();
  await expect(rowsOf(page, "Pauses")).toContainText("<b>orders</b>");
  await expect(page.getByText("New work is paused")).toBeVisible();
  expect(await call("POST /orders")).toMatchObject({ status: 503, json: { detail: expect.stringContaining("14:00") } });

  await page.getByRole("button", { name: "Lift" }).click();
  await page.getByRole("button", { name: "Lift pause" }).click();
  await expect(page.getByText("Nothing is paused")).toBeVisible();
  expect((await call("POST /orders")).status).toBe(200);
});

test("an admin erases a disabled customer", async ({ page, launch }) => {
  const server = await launch();
  const { id } = await server.customer({ api: "shop", plan: "free", name: "Forgettable Ltd" });
  await server.ops(`PATCH /customers/${id}`, { body: { disabled: true } });
  await page.goto(`${server.url}/dashboard/customers/${id}`);
  await page.getByRole("button", { name: "Erase", exact: true }).click();
  await page.getByLabel("Type erase to confirm").fill("erase");
  await page.getByRole("button", { name: "Erase for good" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Erased customer");
  await expect(page.getByText("Forgettable")).toHaveCount(0);
});

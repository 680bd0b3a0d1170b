import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "./fixtures.ts";

test("a page from an upstream cannot read or write as the operator who visits it", async ({
  page,
  launch,
  expectedErrors,
}) => {
  expectedErrors.push(/api\/ops|\/page|favicon/);
  const backend = createServer((_, response) => response.setHeader("content-type", "text/html").end("<h1>Docs</h1>"));
  await once(backend.listen(0, "127.0.0.1"), "listening");
  try {
    const upstream = `http://127.0.0.1:${backend.address().port}`;
    const api = { name: "site", mount: "/", upstream, routes: { "GET /*": { public: true } } };
    const server = await launch({ config: `export default { apis: [${JSON.stringify(api)}] }` });
    const readAndWrite = () =>
      page.evaluate(async () => {
        const send = (init) => fetch("/api/ops/v1/customers", { credentials: "include", ...init }).catch(() => null);
        await send({ method: "POST", mode: "no-cors", body: '{"name":"From a page"}' });
        return (await send())?.status;
      });
    const customers = async () => (await server.ops("GET /customers")).json.data;

    await page.goto(`${server.url}/page`);
    await expect(page.getByRole("heading")).toHaveText("Docs");
    expect(await readAndWrite()).toBeUndefined();
    expect(await customers()).toEqual([]);

    await page.goto(`${server.url}/dashboard/team`);
    expect(await readAndWrite()).toBe(200);
    expect(await customers()).toHaveLength(1);
  } finally {
    backend.close().closeAllConnections();
  }
});

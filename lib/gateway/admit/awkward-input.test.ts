import { expect, test } from "vitest";
import { hopByHop } from "../../base/http/hop-by-hop.ts";
import { MASK, maskSecrets, maskTarget } from "../../base/util/mask.ts";
import { startShop } from "../../testing/gate.ts";

// The sizes are such that quadratic time would outlast the test's timeout, so no test needs a stopwatch.
const LONG = 400_000;

test("masking takes linear time", () => {
  expect(maskTarget("og".repeat(LONG))).toHaveLength(2 * LONG);
  const name = `${"a".repeat(LONG)}_card`;
  const masked = maskSecrets({ [name]: Array(20_000).fill({ number: 1, brand: 2 }) });
  expect(masked[name].at(-1)).toEqual({ number: MASK, brand: 2 });
});

test("reading the Connection header takes linear time", () => {
  expect(hopByHop({ connection: `a${" ".repeat(LONG)}b , X-Hop` })("x-hop")).toBe(true);
});

test("a multipart boundary has a limit, which the error names", async () => {
  const { call } = await startShop();
  const send = (boundary) =>
    call("POST /x", {
      key: "k",
      body: `--${boundary}--`,
      headers: { "content-type": `multipart/form-data; boundary=${boundary}` },
    });
  expect((await send("a".repeat(200))).status).toBe(201);
  expect((await send("a".repeat(201))).json.detail).toContain("limit of 200 characters");
});

test.each([
  ["Python's NaN", '{"a": NaN}'],
  ["Latin-1", '{"a": "è"}'],
])("JSON with %s is passed on, but refused where it would use up a key or a credit", async (_, text) => {
  const { call, backend } = await startShop(undefined, { routes: { "POST /free": {}, "POST /priced": { price: 1 } } });
  const send = (path, key) =>
    call(`POST ${path}`, { key, body: Buffer.from(text, "latin1"), headers: { "content-type": "application/json" } });
  expect((await send("/free")).status).toBe(201);
  expect((await send("/free", "K")).json.detail).toContain("Not valid JSON");
  expect((await send("/priced")).status).toBe(400);
  expect(backend.runs.map(({ body }) => body.toString("latin1"))).toEqual([text]);
});

test("multipart that only the backend can read is compared by bytes", async () => {
  const { call } = await startShop();
  const send = (body) =>
    call("POST /x", { key: "K", body, headers: { "content-type": "multipart/form-data; boundary=b" } });
  expect((await send("--b\n\na\n--b--")).status).toBe(201);
  expect((await send("--b\n\na\n--b--")).headers["idempotent-replayed"]).toBe("true");
  expect((await send("--b\n\nc\n--b--")).status).toBe(422);
});

test("a preflight does not carry an API key to the upstream", async () => {
  const { call, backend } = await startShop();
  await call("OPTIONS /x", { headers: { origin: "https://app.test", "access-control-request-method": "POST" } });
  expect(backend.runs.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("a call whose price comes to nothing says so, though its answer came in chunks", async () => {
  const { call } = await startShop(undefined, { routes: { "POST /free": { price: () => 0 } } });
  expect((await call("POST /free")).headers["x-credits-charged"]).toBe("0");
});

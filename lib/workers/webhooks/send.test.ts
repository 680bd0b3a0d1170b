import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { startBackend } from "../../testing/http.ts";
import { MAX_ANSWER_BYTES, publicOnly, send } from "./send.ts";

const secret = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
const post = (url, options) =>
  send({ url, secret, eventId: "evt_1", body: '{"é":1}' }, { now: Date.now(), allowHosts: ["127.0.0.1"], ...options });

test("signs the bytes that it sends, as Standard Webhooks says", async () => {
  const receiver = await startBackend((_, response) => response.end("thanks"));
  expect(await post(`${receiver.url}/in?a=1`)).toEqual({ status: 200, error: null, answer: "thanks" });
  const [{ method, url, headers, body }] = receiver.runs;
  expect([method, url, headers["content-type"], headers["content-length"]]).toEqual([
    "POST",
    "/in?a=1",
    "application/json",
    "8",
  ]);
  expect(new Webhook(secret).verify(body, headers)).toEqual({ é: 1 });
});

test("follows no redirect", async () => {
  const receiver = await startBackend((_, response) => response.writeHead(307, { location: "/next" }).end());
  expect(await post(receiver.url)).toMatchObject({ status: 307, error: expect.stringMatching(/not followed/) });
  expect(receiver.runs).toHaveLength(1);
});

test("gives up on a silent receiver at the deadline, and on one that hangs up or is down at once", async () => {
  const receiver = await startBackend(({ url }, response) => url === "/reset" && response.destroy());
  expect(await post(receiver.url, { deadlineMs: 50 })).toMatchObject({
    status: null,
    error: "No answer came within 50ms.",
  });
  expect(await post(`${receiver.url}/reset`)).toMatchObject({ status: null, error: expect.any(String) });
  await receiver.stop();
  expect((await post(receiver.url)).error).toMatch(/ECONNREFUSED/);
});

test("reads only the start of an answer, and goes by its status however the body ends", async () => {
  const receiver = await startBackend(({ url }, response) => response.write("x".repeat(url === "/long" ? 100_000 : 3)));
  expect(await post(`${receiver.url}/long`)).toEqual({
    status: 200,
    error: null,
    answer: "x".repeat(MAX_ANSWER_BYTES),
  });
  expect(await post(receiver.url, { deadlineMs: 1000 })).toEqual({ status: 200, error: null, answer: "xxx" });
});

test("never connects to a loopback receiver whose host is not listed, by address or by a name that leads there", async () => {
  const receiver = await startBackend();
  let connections = 0;
  receiver.server.on("connection", () => connections++);
  const named = receiver.url.replace("127.0.0.1", "hooks.test");
  for (const [url, options] of [
    [receiver.url, { allowHosts: [] }],
    [named, { resolve: async () => ["127.0.0.1"] }],
    [named, { resolve: async () => ["::ffff:127.0.0.1"] }],
  ]) {
    expect(await post(url, options)).toMatchObject({ status: null, error: expect.stringMatching(/not public/) });
  }
  expect((await post(named, { resolve: async () => [] })).error).toBe("No address was found for hooks.test.");
  expect(connections).toBe(0);
});

test("connects to a listed name", async () => {
  const receiver = await startBackend();
  const url = receiver.url.replace("127.0.0.1", "localhost");
  expect((await post(url, { allowHosts: ["localhost"] })).status).toBe(201);
});

test("offers a socket only the public ones among a name's addresses", async () => {
  // The lookup alone: no socket is opened.
  const lookup = publicOnly(async () => ["10.0.0.1", "11.0.0.1", "::1", "2600::1"]);
  const ask = (options) => new Promise((resolve) => lookup("hooks.test", options, (...answer) => resolve(answer)));
  expect(await ask({})).toEqual([null, "11.0.0.1", 4]);
  expect(await ask({ all: true })).toEqual([
    null,
    [
      { address: "11.0.0.1", family: 4 },
      { address: "2600::1", family: 6 },
    ],
  ]);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { MIB } from "../lib/base/util/units.ts";
import { FLOOD_ROWS } from "../lib/runtime/log/request-log.ts";
import { Share } from "../lib/runtime/shares/share.ts";
import { startShop } from "../lib/testing/gate.ts";
import { latch, sendJson, startBackend, tally, times } from "../lib/testing/http.ts";
import { head, openSocket } from "./support/raw.ts";
import { configOf, startServer } from "./support/test-server.ts";

/** What a customer may hold when it is alone. */
const shareOf = (resource) => Math.floor(new Share("", null).child("api").child("customer").limit(resource));

/** A server with a small heap. Calls to /slow wait for `go`, and /large answers 8 MiB. */
async function start() {
  const go = latch();
  const backend = await startBackend(async ({ url }, response) => {
    if (url === "/slow") await go;
    if (url === "/large") response.end(Buffer.alloc(8 * MIB));
    else sendJson(response, 201, {});
  });
  const server = await startServer({
    config: configOf({ upstream: backend.url }),
    nodeArgs: ["--max-old-space-size=256"],
  });
  const [flooder, other] = [await server.customer(), await server.customer()];

  /** One request on a socket of its own. `status` is set once the answer begins. */
  function send(line, headers, body) {
    const socket = openSocket(server.url);
    socket.write(head(line, { authorization: `Bearer ${flooder.secret}`, ...headers }));
    if (body) socket.write(body);
    socket.once("readable", () => {
      socket.status = Number(socket.read(12)?.toString().slice(9));
    });
    return socket;
  }
  const answered = (sockets, count) =>
    vi.waitUntil(() => sockets.filter(({ status }) => status).length >= count, { timeout: 40_000 });
  const peakMiB = () =>
    process.platform === "linux" ? /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid()}/status`))[1] / 1024 : 0;
  return { go, backend, server, flooder, other, send, answered, peakMiB };
}

test("of 5,000 clients of a slow upstream, the excess is refused at once and others are served", {
  timeout: 90_000,
}, async () => {
  const { go, flooder, other, send, answered, peakMiB } = await start();
  const sockets = Array.from({ length: 5000 }, (_, i) => send("POST /slow", { "idempotency-key": i }));
  const refused = sockets.length - shareOf("calls");
  await answered(sockets, refused);
  expect((await other.call("POST /x", { key: "k" })).status).toBe(201);
  go.open();
  await answered(sockets, sockets.length);
  expect(tally(sockets)).toEqual({ 201: shareOf("calls"), 503: refused });
  expect((await flooder.call("POST /x", { key: "k" })).status).toBe(201);
  expect(peakMiB()).toBeLessThan(500);
});

test("of 200 bodies of 10 MiB, trickling in, only a bounded few are held", { timeout: 60_000 }, async () => {
  const { flooder, other, send, answered, peakMiB } = await start();
  const body = Buffer.alloc(10 * MIB);
  const held = Math.floor(shareOf("request_memory") / body.length);
  const sockets = Array.from({ length: 200 }, () =>
    send("POST /x", { "content-length": body.length }, body.subarray(0, MIB)),
  );
  await answered(sockets, 200 - held);
  expect((await other.call("POST /x", { body })).status).toBe(201);
  expect((await flooder.call("POST /x", { body: {} })).status).toBe(201);

  for (const socket of sockets) if (!socket.status) socket.write(body.subarray(MIB));
  await answered(sockets, 200);
  const { 201: served, ...refused } = tally(sockets);
  // The first bytes of those that wait count too, and may leave room for one body fewer.
  expect([held - 1, held]).toContain(served);
  expect(refused).toEqual({ 503: 200 - served });
  expect(peakMiB()).toBeLessThan(600);
});

test("clients that never read their large replays are bounded too", { timeout: 60_000 }, async () => {
  const { flooder, send, answered } = await start();
  await flooder.call("POST /large", { key: "k" });
  const sockets = Array.from({ length: 40 }, () => send("POST /large", { "idempotency-key": "k" }));
  await answered(sockets, 40);
  expect(tally(sockets)[200]).toBeLessThanOrEqual(shareOf("answer_memory") / (8 * MIB));
  for (const socket of sockets) socket.destroy();
  await vi.waitFor(async () => expect((await flooder.call("POST /large", { key: "k" })).status).toBe(200), 10_000);
});

test("a flood of bad credentials is counted, but gets a bounded number of log rows", async () => {
  const { gate, call } = await startShop();
  const flood = await times(1000, (i) => gate.call("GET /x", { headers: { "x-api-key": `wrong-${i}` } }));
  await call("GET /x");
  await gate.tick();
  const db = new Sqlite(join(gate.shared.data, "oncegate.db"), { readonly: true });
  onTestFinished(() => void db.close());
  expect(tally(flood)).toEqual({ 401: 1000 });
  expect(db.prepare("select count(*) from requests").pluck().get()).toBe(FLOOD_ROWS + 1);
  expect(db.prepare("select sum(calls), sum(unlogged) from traffic").raw().get()).toEqual([1001, 1000 - FLOOD_ROWS]);

  gate.clock.advance("31d");
  for (let step = 0; step < 2; step++) await gate.tick();
  expect(db.prepare("select (select count(*) from requests) + (select count(*) from traffic)").pluck().get()).toBe(0);
});

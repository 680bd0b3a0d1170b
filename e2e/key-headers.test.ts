import { expect, test } from "vitest";
import { startBackend } from "../lib/testing/http.ts";
import { head, openSocket } from "./support/raw.ts";
import { configOf, startServer } from "./support/test-server.ts";

test("every way to send one key is that key, and two different keys are refused", async () => {
  const backend = await startBackend();
  const server = await startServer({ config: configOf({ upstream: backend.url }) });
  const { secret } = await server.customer();
  function send(...lines) {
    const socket = openSocket(server.url);
    socket.write(
      head("POST /x", { authorization: `Bearer ${secret}` }).replace(/\r\n$/, `${lines.join("\r\n")}\r\n\r\n`),
    );
    return socket.expect(/\}/);
  }

  for (const lines of [
    ["Idempotency-Key: inv-7", "Idempotency-Key: inv-7"],
    ["Idempotency-Key: inv-7"],
    ["Idempotency-Key: inv-7,inv-7"],
    ["X-Idempotency-Key: inv-7"],
    ['Idempotency-Key: "inv-7"', "idempotency-key: inv-7", "X-Idempotency-Key: inv-7"],
  ]) {
    expect(await send(...lines), `${lines}`).toContain('{"run":1}');
  }
  for (const second of ["Idempotency-Key: b", "X-Idempotency-Key: b"]) {
    expect(await send("Idempotency-Key: a", second)).toMatch(/^HTTP\/1.1 400.*with different values/s);
  }
  expect(await send("Idempotency-Key: Smith, Ann")).toContain('{"run":2}');
  expect(await send("Idempotency-Key: Smith, Ann", "Idempotency-Key: Smith, Ann")).toContain('{"run":2}');
  expect(backend.runs).toHaveLength(2);
});

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { MIB } from "../lib/base/util/units.ts";
import { startServer } from "./support/test-server.ts";

const config = `export default { apis: [{ name: "default", mount: "/", routes: {
  "POST /blobs": { handler: ({ headers }) => ({ body: Buffer.alloc(5 * 2 ** 20, headers["idempotency-key"]) }) },
} }] };`;

test("SQLite's log is copied and starts over before the writer would do it, and nothing is lost", async () => {
  const server = await startServer({ config });
  const { call } = await server.customer();
  const file = join(server.data, "oncegate.db");
  const mib = (path) => statSync(path).size / MIB;
  const store = async (from, to) => {
    for (let i = from; i < to; i++) expect((await call("POST /blobs", { key: `${i},` })).status).toBe(200);
  };

  // The thread's mark is at 157 MiB, and the writer's own at 236.
  await store(0, 32);
  await vi.waitUntil(() => mib(file) >= 160, 20_000);
  await store(32, 50);
  expect(mib(`${file}-wal`)).toBeLessThan(230);

  // Closing any descriptor of the file would drop this lock, and another program could then delete the live log.
  if (process.platform === "linux")
    expect(readFileSync("/proc/locks", "utf8")).toMatch(new RegExp(` ${server.pid()} \\S+:${statSync(file).ino} `));

  await server.stop("SIGKILL");
  await server.start();
  for (const key of ["0,", "31,", "49,"]) {
    const { headers, text } = await call("POST /blobs", { key });
    expect(headers["idempotent-replayed"]).toBe("true");
    expect(text === `${Buffer.alloc(5 * MIB, key)}`).toBe(true);
  }
});

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/server.ts";
import { startServer } from "./support/test-server.ts";

test("the README's first example runs once and is charged once, as pasted", async () => {
  const [start, calls] = [...readFileSync(join(ROOT, "README.md"), "utf8").matchAll(/```sh\n(.*?)```/gs)];
  const server = await startServer({ config: join(ROOT, /--config (\S+)/.exec(start[1])[1]) });
  const [secret] = await server.waitFor(/og_\w{40}/);
  const script = calls[1].replace("og_…", secret).replace("http://127.0.0.1:3000", server.url);
  const [, first, second] = execFileSync("sh", ["-c", script], { stdio: "pipe" }).toString().split("HTTP/1.1 ");

  expect(first).toMatch(/^201.*x-credits-charged: 7\r/s);
  expect(second).toMatch(/^201.*idempotent-replayed: true.*x-credits-charged: 0\r/s);
  expect(second.split("\r\n\r\n")[1]).toBe(first.split("\r\n\r\n")[1]);
});

import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withLock } from "./lock.mjs";
import { root } from "./shell.mjs";

function newLock(): string {
  const name = `test-${randomUUID()}`;
  onTestFinished(() => rmSync(join(root, ".cache", "locks", name), { recursive: true, force: true }));
  return name;
}

/** A process that runs `body` under the lock. */
function holder(name: string, body: string): ChildProcess {
  const script = `
    import fs from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { withLock } from "./scripts/setup/lock.mjs";
    await withLock("${name}", async () => { ${body} });`;
  return spawn(process.execPath, ["--input-type=module", "--eval", script], {
    cwd: root,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
}

test("processes that start together take turns", async () => {
  const name = newLock();
  const file = join(root, ".cache", `${name}.count`);
  await withLock(name, async () => writeFileSync(file, "0"));
  onTestFinished(() => rmSync(file));

  const path = JSON.stringify(file);
  const increment = `const n = +fs.readFileSync(${path}); await sleep(100); fs.writeFileSync(${path}, String(n + 1));`;
  await Promise.all(Array.from({ length: 5 }, () => once(holder(name, increment), "exit")));
  expect(readFileSync(file, "utf8")).toBe("5");
});

test("a killed holder blocks nobody", async () => {
  const name = newLock();
  const killed = holder(name, `process.send("holding"); await sleep(30_000);`);
  await once(killed, "message");
  const next = withLock(name, async () => killed.signalCode);
  killed.kill("SIGKILL");
  expect(await next).toBe("SIGKILL");
});

test("work that fails frees the lock", async () => {
  const name = newLock();
  await expect(withLock(name, () => Promise.reject(new Error("failed")))).rejects.toThrow("failed");
  expect(await withLock(name, async () => "ran")).toBe("ran");
});

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { serveOnLoopback } from "./loopback.ts";

/** The shell stops Redis when its input closes, which it does however this process ends, even by SIGKILL. */
const SUPERVISOR = 'redis-server "$@" & exec >&-; read _; kill $!; wait';

/** A Redis that keeps nothing on disk, or null if `redis-server` is not installed or does not start. */
export async function startOwnRedis(folder: string) {
  const probe = await serveOnLoopback();
  await probe.stop();
  const args = ["--bind", "127.0.0.1", "--port", `${probe.port}`, "--save", ""];
  // In a process group of its own, so that Ctrl-C leaves it up while the gateway finishes its calls.
  const shell = spawn("sh", ["-c", SUPERVISOR, "sh", ...args], {
    cwd: folder,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const ended = new Promise((resolve) => shell.on("close", resolve).on("error", resolve));
  const ready = new Promise<boolean>((resolve) => {
    createInterface(shell.stdout)
      .on("line", (line) => /ready to accept connections/i.test(line) && resolve(true))
      .on("close", () => resolve(false));
  });
  async function stop() {
    shell.stdin.destroy();
    await ended;
  }

  if (await Promise.race([ready, ended.then(() => false)])) return { url: `redis://127.0.0.1:${probe.port}`, stop };
  await stop();
  return null;
}

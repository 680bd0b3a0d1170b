import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { ensureProgram } from "./programs.ts";

/** A real server on a loopback port. It is stopped, and its folder removed, when this process ends, however it ends. */
export interface Service {
  readonly url: string;
  readonly port: number;
  /** Stops the server and keeps its data. */
  stop(): Promise<void>;
  /** Starts a stopped server on the same port and data. */
  start(): Promise<void>;
  restart(): Promise<void>;
  /** Freezes all of the server's processes, with their sockets open. */
  pause(): void;
  resume(): void;
  /** The server's process ID, then those of its children. */
  pids(): number[];
  /** Stops the server for good, and removes its folder without waiting for this process to end. */
  discard(): Promise<void>;
}

export interface ServiceSpec {
  command: string;
  args(port: number): string[];
  url(port: number): string;
  /** A temporary folder, which the service now owns. */
  folder: string;
  options?: Pick<SpawnOptions, "uid" | "gid" | "env">;
  /** What the server prints once it takes connections. */
  ready: RegExp;
  /** The signal that shuts it down cleanly without waiting for its clients. */
  stopSignal: "SIGINT" | "SIGTERM";
}

const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 20_000;
const PORT_ATTEMPTS = 5;
const PGREP = { title: "pgrep", names: ["pgrep"], debian: "procps", conda: "procps-ng" };

/** Reads the server's current process ID, a line per change. Its input ends when this process does, even by SIGKILL. */
const WATCHDOG = `
while read -r line; do pid=$line; done
if [ -n "$pid" ]; then kill -CONT $pid $("$2" -P $pid); kill -INT $pid; sleep 2; fi
rm -rf "$1"`;

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function startService(spec: ServiceSpec): Promise<Service> {
  const pgrep = await ensureProgram(PGREP);
  const watchdog = spawn("sh", ["-c", WATCHDOG, "watchdog", spec.folder, pgrep], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  release(watchdog);
  let server: ChildProcess | undefined;

  async function launch(port: number): Promise<void> {
    const child = spawn(spec.command, spec.args(port), { cwd: spec.folder, ...spec.options });
    server = child;
    watchdog.stdin.write(`${child.pid ?? ""}\n`);
    child.once("exit", () => {
      server = undefined;
      watchdog.stdin.write("\n");
    });
    await untilReady(child, spec);
    release(child);
  }

  function pids(): number[] {
    if (!server?.pid) return [];
    const children = spawnSync(pgrep, ["-P", String(server.pid)], { encoding: "utf8" }).stdout.match(/\d+/g);
    return [server.pid, ...(children ?? []).map(Number)];
  }

  /** Each PostgreSQL backend is in a process group of its own, so children are signalled one by one. */
  function signalAll(signal: "SIGSTOP" | "SIGCONT"): void {
    // The parent first, so that it forks no child after they are listed.
    server?.kill(signal);
    for (const pid of pids().slice(1)) {
      try {
        process.kill(pid, signal);
      } catch {
        // It ended after it was listed.
      }
    }
  }

  async function stop(): Promise<void> {
    const child = server;
    if (!child) return;
    const force = setTimeout(() => child.kill("SIGKILL"), STOP_TIMEOUT_MS);
    child.kill(spec.stopSignal);
    signalAll("SIGCONT");
    await once(child, "exit");
    clearTimeout(force);
  }

  const port = await onFreePort(launch);
  const start = async () => (server ? undefined : launch(port));
  return {
    url: spec.url(port),
    port,
    stop,
    start,
    restart: () => stop().then(start),
    pause: () => signalAll("SIGSTOP"),
    resume: () => signalAll("SIGCONT"),
    pids,
    discard: async () => {
      await stop();
      watchdog.stdin.end();
    },
  };
}

/** Another process may take a free port before the server binds it. */
async function onFreePort(launch: (port: number) => Promise<void>): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    const port = await freePort();
    try {
      await launch(port);
      return port;
    } catch (error) {
      if (attempt === PORT_ATTEMPTS || !/already in use/i.test(String(error))) throw error;
    }
  }
}

function untilReady(child: ChildProcess, { command, ready }: ServiceSpec): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = setTimeout(() => child.kill("SIGKILL"), START_TIMEOUT_MS);
    let output = "";
    const read = (chunk: Buffer) => {
      output += chunk;
      if (!ready.test(output)) return;
      clearTimeout(giveUp);
      // The pipes keep flowing with no listener, so the server never blocks on its log.
      for (const stream of [child.stdout, child.stderr]) stream?.off("data", read);
      resolve();
    };
    const fail = (cause: unknown) => {
      clearTimeout(giveUp);
      reject(new Error(`${command} did not start:\n${output}`, { cause }));
    };
    for (const stream of [child.stdout, child.stderr]) stream?.on("data", read);
    child.once("error", fail).once("close", fail);
  });
}

/** Lets this process end while the child runs. */
function release(child: ChildProcess): void {
  child.unref();
  for (const pipe of child.stdio) (pipe as Socket | null)?.unref();
}

import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { pathToFileURL } from "node:url";
import { type Config, SetupError } from "../base/config/resolve.ts";
import { packagePath } from "../base/util/package.ts";
import { SECOND } from "../base/util/time.ts";
import type { RuntimeOptions } from "../runtime/options.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { answerClientError, MAX_HEADER_BYTES } from "./client-error.ts";
import { givingBackMemory } from "./give-back.ts";
import { createListeners } from "./listener.ts";
import { shareSockets } from "./sockets.ts";
import { startRuntime } from "./start.ts";
import { stopRuntime } from "./stop.ts";

export interface ServerOptions extends RuntimeOptions {
  host: string;
  port: number;
  adminPort?: number;
}

export interface RunningServer {
  runtime: Runtime;
  url: string;
  /** Where the dashboard and the ops API are. */
  adminUrl: string;
  /** Stops listening, and waits for running calls. */
  stop(): Promise<void>;
}

/** How long answers that are complete get to leave, once all work has ended. */
const FLUSH_MS = SECOND;

export async function startServer(
  config: Config,
  { host, port, adminPort, ...options }: ServerOptions,
): Promise<RunningServer> {
  const separateAdmin = adminPort !== undefined;
  const workerScript = pathToFileURL(packagePath("dist", "worker.js"));
  // Background work starts only once the ports are ours, so that a second start by mistake takes no job.
  const runtime = await startRuntime(config, {
    ...options,
    workerScript,
    separateAdmin,
    publicPort: () => `${(servers[0]?.address() as AddressInfo | null)?.port ?? port}`,
    serving: true,
    background: false,
  });
  const listenerFor = createListeners(runtime);
  const servers: Server[] = [];

  async function open(listener: RequestListener, port: number, option: string): Promise<string> {
    const server = createHttpServer(runtime, listener);
    await once(server.listen({ host, port, backlog: 8192 }), "listening").catch((error) => {
      throw listenError(error, host, port, option);
    });
    servers.push(server);
    const shown = ["0.0.0.0", "::"].includes(host) ? "localhost" : host.includes(":") ? `[${host}]` : host;
    return `http://${shown}:${(server.address() as AddressInfo).port}`;
  }

  async function stop(): Promise<void> {
    const closed = servers.map((server) => new Promise((resolve) => server.close(resolve)));
    await stopRuntime(runtime);
    const began = performance.now();
    const timer = setInterval(() => {
      for (const server of servers) {
        if (performance.now() - began < FLUSH_MS) server.closeIdleConnections();
        else server.closeAllConnections();
      }
    }, 20);
    await Promise.all(closed);
    clearInterval(timer);
  }

  try {
    const url = await open(listenerFor(separateAdmin ? "customers" : "everyone"), port, "--port");
    const adminUrl = separateAdmin ? await open(listenerFor("operators"), adminPort, "--admin-port") : url;
    if (separateAdmin) runtime.settings.ports = { customers: new URL(url).port, admin: new URL(adminUrl).port };
    runtime.loop.add(givingBackMemory(runtime.shares));
    runtime.loop.start();
    return { runtime, url, adminUrl, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function createHttpServer(runtime: Runtime, listener: RequestListener): Server {
  const server = createServer(
    {
      // Longer than common load balancers keep an idle socket, so that we never close one as they reuse it.
      keepAliveTimeout: 620 * SECOND,
      headersTimeout: 65 * SECOND,
      requestTimeout: 120 * SECOND,
      connectionsCheckingInterval: 5 * SECOND,
      maxHeaderSize: MAX_HEADER_BYTES,
      // Node's own refusals, here and of an unknown Expect, would carry no request ID.
      requireHostHeader: false,
    },
    listener,
  );
  shareSockets(server);
  return server
    .on("connection", () => runtime.shares.requestTurns.noteArrival())
    .on("checkExpectation", listener)
    .on("clientError", (error, socket) => void answerClientError(runtime, error, socket as Socket));
}

function listenError({ code, message }: NodeJS.ErrnoException, host: string, port: number, option: string) {
  if (code === "EADDRINUSE")
    return new SetupError(`Port ${port} on ${host} is already in use. Choose another with ${option}.`);
  if (code === "EACCES")
    return new SetupError(`This user may not listen on port ${port}. Choose another with ${option}.`);
  return new SetupError(`Cannot listen on ${host}:${port} (${message}). Check --host.`);
}

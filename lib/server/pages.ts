import { once } from "node:events";
import { request as forward, type IncomingMessage, type ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { Worker } from "node:worker_threads";
import type { Logger } from "pino";
import { packagePath } from "../base/util/package.ts";
import type { References } from "../reference/references.ts";
import type { Question } from "./pages-worker.ts";

export type Listener = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/**
 * Serves the Next.js pages from a thread of their own, which starts with the first of them. On the request thread,
 * each render would stall traffic, and the async hooks that Next turns on would slow every call from then on.
 */
export function createPages(references: References, logger: Logger): Listener {
  let started: Promise<number> | undefined;

  async function answer({ name, args, replyTo }: Question) {
    const value = await references[name](...args).catch((err) =>
      logger.error({ err }, "A reference could not be made"),
    );
    replyTo.postMessage(JSON.stringify(value));
  }

  async function start(): Promise<number> {
    const worker = new Worker(packagePath("dist", "pages.js"), { stdout: true })
      .on("error", (err) => logger.error({ err }, "The pages' thread failed"))
      .on("exit", () => {
        started = undefined;
      });
    // Next's own notices are no lines of our log. Its errors go to standard error.
    worker.stdout.resume();
    const [port] = await once(worker, "message");
    worker.on("message", answer).unref();
    return port;
  }

  return async (request, response) => {
    try {
      started ??= start();
      const { method, url: path, headers } = request;
      const outgoing = forward({ host: "127.0.0.1", port: await started, method, path, headers, agent: false });
      request.pipe(outgoing.on("error", () => {}));
      const [page] = (await once(outgoing, "response")) as [IncomingMessage];
      const { connection: _, "keep-alive": __, ...own } = page.headers;
      await pipeline(page, response.writeHead(page.statusCode ?? 500, own));
    } catch {
      if (response.headersSent) return void response.destroy();
      response
        .writeHead(500, { "content-type": "text/plain" })
        .end("This page could not be served. The server's log says why.\n");
    }
  };
}

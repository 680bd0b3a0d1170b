import { type IncomingMessage, Server, type ServerResponse } from "node:http";
import type { Logger } from "pino";
import { packagePath } from "../util/package.ts";

export type Listener = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Serves the Next.js pages. Next loads with the first of them, so a node that only serves traffic never pays for it. */
export function createPages(logger: Logger): Listener {
  let loading: Promise<Listener> | undefined;

  async function load(): Promise<Listener> {
    const { default: next } = await import("next");
    // Next adds an upgrade listener to the server that it is given. On ours, that would swallow each call from a
    // client that offers HTTP/2, as Java's does.
    const app = next({ dev: false, dir: packagePath(), httpServer: new Server() });
    await app.prepare();
    return app.getRequestHandler();
  }

  return async (request, response) => {
    try {
      loading ??= load();
      await (await loading)(request, response);
    } catch (error) {
      logger.error({ err: error }, "A page could not be served");
      loading = undefined;
      if (!response.headersSent) response.writeHead(500, { "content-type": "text/plain" });
      response.end("This page could not be served. The server's log says why.\n");
    }
  };
}

import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { PROBE_AGENT } from "../runtime/upstream/probe.ts";

export { caller } from "./caller.ts";

export const isProbe = ({ headers }) => headers["user-agent"] === PROBE_AGENT;

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/**
 * A real backend on loopback, until the test ends. `runs` has each request that reached it. `respond(request, response)`
 * gets `request.body` as a Buffer and `request.number` from 1. Probes go to `onProbe` instead.
 */
export async function startBackend(
  respond = (request, response) => sendJson(response, 201, { run: request.number }),
  onProbe = (_, response) => response.writeHead(204).end(),
) {
  const runs = [];
  const server = createServer(async (request, response) => {
    if (isProbe(request)) return onProbe(request, response);
    request.body = await buffer(request).catch(() => null);
    request.number = runs.push({
      method: request.method,
      url: request.url,
      headers: request.headers,
      body: request.body,
    });
    respond(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(stop);
  const start = () => once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${port}`, runs, server, stop, start };
}

/** A promise with its `resolve`, for holding work until the test lets it go on. */
export function latch() {
  let open;
  const promise = new Promise((resolve) => {
    open = resolve;
  });
  return Object.assign(promise, { open });
}

/** How many answers had each status. */
export const tally = (answers) =>
  answers.reduce((counts, { status }) => Object.assign(counts, { [status]: (counts[status] ?? 0) + 1 }), {});

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));

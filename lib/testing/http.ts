import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * `call("POST /v1/orders", { key, body, headers })` against a base URL. An object as the body goes as JSON. The answer
 * has been read: `{ status, headers, bytes, text, json }`. `call.raw` gives the Response unread.
 */
export function caller(send, base, defaults = {}) {
  function raw(line, { key, body, headers, ...init } = {}) {
    const [method, path] = line.split(" ");
    const json = Array.isArray(body) || body?.constructor === Object;
    const all = { ...defaults, ...(json && { "content-type": "application/json" }) };
    if (key !== undefined) all["idempotency-key"] = key;
    const options = { method, headers: { ...all, ...headers }, body: json ? JSON.stringify(body) : body };
    return send(new Request(base + path, { redirect: "manual", ...options, ...init }));
  }
  async function call(line, options) {
    const response = await raw(line, options);
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const json = text && /[/+]json\b/.test(response.headers.get("content-type")) ? JSON.parse(text) : undefined;
    return { status: response.status, headers: Object.fromEntries(response.headers), bytes, text, json };
  }
  return Object.assign(call, { raw });
}

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/**
 * A real backend on loopback, until the test ends. `runs` has each request that reached it. `respond(request, response)`
 * gets `request.body` as a Buffer and `request.number` from 1.
 */
export async function startBackend(respond = (request, response) => sendJson(response, 201, { run: request.number })) {
  const runs = [];
  const server = createServer(async (request, response) => {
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

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Passage {
  /** From 1. */
  number: number;
  method: string;
  url: string;
  headers: Record<string, string>;
  /** What the target answered, whether or not the client heard it. */
  status: number;
  dropped: boolean;
}

/** A server's origin, or a gateway's `fetch`. */
type Target = string | ((request: Request) => Response | Promise<Response>);

const PER_HOP = ["host", "connection", "keep-alive", "content-length", "transfer-encoding", "content-encoding"];
const endToEnd = (headers: Iterable<[string, unknown]>) =>
  Object.fromEntries([...headers].flatMap(([name, value]) => (PER_HOP.includes(name) ? [] : [[name, `${value}`]])));

/**
 * A bad network on loopback, until the test ends. A request reaches the target and is answered in full; where `drop`
 * says so, the client's connection is then cut in place of the answer. Where `dropRequest` says so, it is cut before
 * the target hears anything, and there is no passage.
 */
export async function startLossyProxy(
  target: Target,
  drop: (passage: Passage) => boolean,
  dropRequest: (request: Pick<Passage, "method" | "url" | "headers">) => boolean = () => false,
) {
  const passages: Passage[] = [];
  const server = createServer(async (request, response) => {
    try {
      const { method = "GET", url = "/" } = request;
      const headers = endToEnd(Object.entries(request.headers));
      const body = await buffer(request);
      if (dropRequest({ method, url, headers })) return void response.destroy();
      const init = {
        method,
        headers,
        body: body.length > 0 ? new Uint8Array(body) : null,
        redirect: "manual" as const,
      };
      const answer = await (typeof target === "string"
        ? fetch(target + url, init)
        : target(new Request(`http://${request.headers.host}${url}`, init)));
      const bytes = Buffer.from(await answer.arrayBuffer());

      const passage = { number: passages.length + 1, method, url, headers, status: answer.status, dropped: false };
      passages.push(passage);
      passage.dropped = drop(passage);
      if (passage.dropped) response.destroy();
      else response.writeHead(answer.status, endToEnd(answer.headers)).end(bytes);
    } catch {
      // To the client, a target that is down looks like any other lost answer.
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, passages };
}

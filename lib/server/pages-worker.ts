import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { MessageChannel, type MessagePort, parentPort } from "node:worker_threads";
import next from "next";
import { isPortalPage, isUnder, PAGE_PATHS, parseTarget } from "../base/http/paths.ts";
import { packagePath } from "../base/util/package.ts";
import { type ReferenceSource, shared } from "../reference/shared.ts";

/** The thread's first message is its port. Each later one is a question, whose answer comes back as JSON. */
export interface Question {
  name: keyof ReferenceSource;
  args: Parameters<ReferenceSource["describe"]>;
  replyTo: MessagePort;
}

async function ask(name: Question["name"], ...args: unknown[]) {
  const { port1, port2: replyTo } = new MessageChannel();
  parentPort?.postMessage({ name, args, replyTo }, [replyTo]);
  const [json] = await once(port1, "message");
  port1.close();
  return json && JSON.parse(json);
}

shared.oncegateReferences = { list: () => ask("list"), describe: (...args) => ask("describe", ...args) };

const app = next({ dev: false, dir: packagePath() });
await app.prepare();
const render = app.getRequestHandler();

const server = createServer({ maxHeaderSize: 64 * 1024 }, (request, response) => {
  // The app's own /api route would start a second gateway.
  const { path } = parseTarget(request.url ?? "/");
  if (PAGE_PATHS.some((prefix) => isUnder(path, prefix)) || isPortalPage(path)) void render(request, response);
  else response.writeHead(404).end();
});
await once(server.listen(0, "127.0.0.1"), "listening");
parentPort?.postMessage((server.address() as AddressInfo).port);

import { once } from "node:events";
import { createServer } from "node:net";
import { setImmediate } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { PROBE_AGENT } from "../../lib/runtime/upstream/probe.ts";

/**
 * A backend that writes exactly the bytes that it is told to, for answers that `node:http` would tidy or refuse.
 * `respond(head)` gives `{ pieces, close }`; each piece goes in a packet of its own. Requests must have no body.
 */
export async function startRawBackend(respond) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on("error", () => {}));
    socket.on("data", async (head) => {
      if (head.includes(PROBE_AGENT)) return void socket.end("HTTP/1.1 204 No Content\r\n\r\n");
      const { pieces, close } = respond(head.toString("latin1"));
      for (const piece of pieces) {
        await new Promise((resolve) => socket.write(piece, "latin1", resolve));
        await setImmediate();
      }
      if (close) socket.end();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}` };
}

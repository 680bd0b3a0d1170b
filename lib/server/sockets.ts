import type { Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { OwnedSocket } from "../base/http/node.ts";
import { groupBy } from "../base/util/group.ts";

const MAX_CONNECTIONS = 20_000;
/** Room is made for many at once, since finding whose sockets to close takes a look at all of them. */
const CLOSED_AT_ONCE = 0.05;

const isIdle = (socket: Socket) => !(socket as { _httpMessage?: ServerResponse | null })._httpMessage;

/**
 * Keeps a port within its number of connections without turning anyone away: when it is full, the owner with the most
 * idle ones loses its oldest. A socket belongs to whoever last called on it, and before that to callers not yet known.
 */
export function shareSockets(server: Server, capacity = MAX_CONNECTIONS): void {
  const open = new Set<OwnedSocket>();
  // Only if nearly all are busy, which the share of calls prevents.
  server.maxConnections = Math.ceil(capacity * 1.1);
  server.on("connection", (socket: Socket) => {
    if (open.size >= capacity) {
      const byOwner = [...groupBy([...open].filter(isIdle), ({ owner }) => owner ?? "").values()];
      const most = byOwner.reduce((a, b) => (b.length > a.length ? b : a), []);
      for (const oldest of most.slice(0, Math.ceil(capacity * CLOSED_AT_ONCE))) {
        open.delete(oldest);
        oldest.destroy();
      }
    }
    open.add(socket.once("close", () => open.delete(socket)));
  });
}

import type { Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { OwnedSocket } from "../base/http/node.ts";
import { groupBy } from "../base/util/group.ts";

const MAX_CONNECTIONS = 20_000;
/** Room is made for many at once, since finding whose sockets to close takes a look at all of them. */
const CLOSED_AT_ONCE = 0.05;

const READ_AT_ONCE = 8;
const MAX_UNREAD_MS = 250;

/**
 * Node accepts one connection in each turn of its event loop. If a burst of them began their work as they came, turns
 * would grow long, and everybody's new connections would wait behind the rest of the burst. So they are read only once
 * no more are arriving, a few in each turn and the newest first.
 */
function acceptBeforeReading(server: Server): void {
  const unread: { socket: Socket; at: number }[] = [];
  let areArriving = false;
  function readSome() {
    if (performance.now() - (unread[0]?.at ?? 0) > MAX_UNREAD_MS) unread.shift()?.socket.resume();
    if (!areArriving) for (const { socket } of unread.splice(-READ_AT_ONCE)) socket.resume();
    areArriving = false;
    if (unread.length > 0) setImmediate(readSome);
  }
  Object.assign(server, { pauseOnConnect: true }).on("connection", (socket: Socket) => {
    areArriving = true;
    if (unread.push({ socket, at: performance.now() }) === 1) setImmediate(readSome);
  });
}

const isIdle = (socket: Socket) => !(socket as { _httpMessage?: ServerResponse | null })._httpMessage;

/**
 * Keeps a port within its number of connections without turning anyone away: when it is full, the owner with the most
 * idle ones loses its oldest. A socket belongs to whoever last called on it, and before that to callers not yet known.
 */
export function shareSockets(server: Server, capacity = MAX_CONNECTIONS): void {
  const open = new Set<OwnedSocket>();
  // Only if nearly all are busy, which the share of calls prevents.
  server.maxConnections = Math.ceil(capacity * 1.1);
  acceptBeforeReading(server);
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

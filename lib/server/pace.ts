import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Listener } from "./pages.ts";

const MAX_WAITING = 64;
/** A client that reads slowly holds up the others no longer than this. */
const MAX_TURN_MS = 1000;

/**
 * Anyone may ask for a reference page, and making one takes time from customers and operators. So such requests take
 * turns, and each is followed by a rest as long as itself: a flood of them gets half of one core at most.
 */
export function paced(listener: Listener): RequestListener {
  let queue = Promise.resolve();
  let waiting = 0;
  return (request, response) => {
    if (waiting >= MAX_WAITING) {
      response.writeHead(503, { "content-type": "text/plain", "retry-after": "5" });
      return void response.end("Too many pages are being asked for. Try again shortly.\n");
    }
    waiting++;
    queue = queue.then(async () => {
      waiting--;
      if (request.socket.destroyed) return;
      const began = performance.now();
      await Promise.race([listener(request, response), sleep(MAX_TURN_MS, undefined, { ref: false })]);
      await sleep(performance.now() - began, undefined, { ref: false });
    });
  };
}

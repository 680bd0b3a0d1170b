import type { Route } from "../../base/config/route.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { collect } from "../../base/http/collect.ts";
import { formatSize } from "../../base/util/units.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { SMALL_BYTES } from "../../runtime/shares/resources.ts";
import { unlessStopping } from "../../runtime/stopping.ts";
import type { Call } from "../call.ts";

const NO_BYTES = Buffer.alloc(0);

/** Reads a request's body, as its owner's share has room for it. */
export async function receiveBody(runtime: Runtime, { incoming, ticket }: Call, route: Route): Promise<Buffer> {
  const { body, headers } = incoming;
  if (!body) return NO_BYTES;
  const declared = Number(headers["content-length"] ?? 0);
  // A small body mostly comes in one packet with its headers.
  if (
    declared > 0 &&
    declared <= Math.min(SMALL_BYTES, route.maxBodyBytes) &&
    body.readableLength === declared &&
    !body.destroyed
  ) {
    ticket.hold("request_memory", declared);
    return body.read();
  }

  // A length that is only declared takes nothing. Once a large body is really arriving, room for all of it is taken at
  // once, so that many uploads do not each get halfway.
  const makeRoom = (size: number) =>
    ticket.take("request_memory", Math.max(size, size > SMALL_BYTES ? declared : 0) - ticket.held("request_memory"));
  const takeTurn = () => ticket.pace();
  try {
    const bytes =
      declared <= route.maxBodyBytes &&
      (await unlessStopping(runtime, collect(body, route.maxBodyBytes, { makeRoom, takeTurn }, declared)));
    if (bytes) return bytes;
    throw tooLarge(route);
  } catch (error) {
    // The rest is read and dropped: a client that is still sending would miss the answer if the socket closed.
    body.removeAllListeners("data").resume();
    throw error instanceof Problem ? error : Problem.invalid([{ field: "body", message: "It did not arrive whole" }]);
  }
}

export const tooLarge = ({ maxBodyBytes }: Route, what = "The body") =>
  new Problem("body_too_large", `${what} is larger than this route's limit of ${formatSize(maxBodyBytes)}.`);

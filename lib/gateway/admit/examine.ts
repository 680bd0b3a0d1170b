import { build } from "../../base/body/build.ts";
import type { Digest, DigestArgs } from "../../base/body/digest.ts";
import { type Content, decodeBody, NO_BODY, type ParsedBody, type Reader } from "../../base/body/parse.ts";
import type { Route } from "../../base/config/route.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { MEDIUM_BYTES } from "../../runtime/body-thread.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { SMALL_BYTES } from "../../runtime/shares/resources.ts";
import type { ApiRequest } from "../call.ts";
import { tooLarge } from "./receive.ts";

/** What a parsed value takes at most beyond its text: `{}` is an object of 56 bytes and a pointer to it. */
const BYTES_PER_VALUE = 64;
/** One object's members can be listed, copied or sorted only in one step, and each takes longer the more there are. */
const MEMBERS = 50_000;

/** Undoes a request's `Content-Encoding`, within its owner's share. */
export async function decodeRequest({ ticket }: ApiRequest, route: Route, sent: Content): Promise<Content> {
  // Most are small, and need not wait for room for the largest.
  for (const limit of new Set([Math.min(SMALL_BYTES / 2, route.maxBodyBytes), route.maxBodyBytes])) {
    await ticket.take("request_memory", limit);
    const decode = () => decodeBody(sent, limit);
    // It runs on Node's own threads, but takes the body thread's turn, or several at once would fill every core.
    const plain = await (limit > MEDIUM_BYTES ? ticket.onBodyThread(decode) : decode());
    ticket.hold("request_memory", (plain && plain !== sent ? plain.bytes.length : 0) - limit);
    if (plain) return plain;
  }
  throw tooLarge(route, "Once decoded, the body");
}

export async function digest({ bodyThread }: Runtime, { ticket }: ApiRequest, args: DigestArgs): Promise<Digest> {
  const result = await bodyThread.perform(ticket, "digestBody", args);
  if ("invalid" in result) throw Problem.invalid(result.invalid);
  return result;
}

export const comparedPart = ({ incoming: { method }, path, search }: ApiRequest) => ({ method, path, search });

/** Reads a body that is more than tiny. It returns in the call's turn, so what the user's code does next is in it too. */
export async function examine(
  runtime: Runtime,
  request: ApiRequest,
  route: Route,
  { bytes, headers }: Content,
  reader: Reader,
  compared: boolean,
): Promise<{ parsed: ParsedBody; fingerprint: string | null }> {
  const { ticket } = request;
  const labels = { "content-type": headers["content-type"], "content-encoding": headers["content-encoding"] };
  // A job was accepted under the limit of its day.
  const maxValues = ticket.isCall ? route.maxValues : Number.POSITIVE_INFINITY;
  const digested = await digest(runtime, request, {
    bytes,
    headers: labels,
    reader,
    maxValues: reader === "fingerprint" ? undefined : maxValues,
    request: compared ? comparedPart(request) : null,
  });
  const { kind, fingerprint, values } = digested;
  if (reader === "fingerprint") return { parsed: { ...NO_BODY, kind }, fingerprint };

  assertAtMost(maxValues, values, (count) => `${count} values`);
  assertAtMost(Math.max(MEMBERS, maxValues / 4), digested.widest, (count) => `an object with ${count} members`);
  // A schema's output is a second copy of the value.
  await ticket.take("request_memory", bytes.length + values * BYTES_PER_VALUE * (route.body ? 2 : 1));
  await ticket.turn();
  const parsed = await build(digested, { bytes, headers }, route.fingerprint !== undefined, () => ticket.goOn());
  return { parsed, fingerprint };
}

function assertAtMost(limit: number, count: number, describe: (count: string) => string): void {
  if (count <= limit) return;
  const written = (number: number) => Math.floor(number).toLocaleString("en");
  throw new Problem(
    "body_too_large",
    `The body has ${describe(written(count))}, and this route's limit is ${written(limit)}.`,
  );
}

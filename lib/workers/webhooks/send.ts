import { createHmac } from "node:crypto";
import { Resolver } from "node:dns/promises";
import { type ClientRequest, request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { BYTES_PER_TURN } from "../../base/http/collect.ts";
import { PATIENT_CONNECT } from "../../base/http/connect.ts";
import { retryAfterMs } from "../../base/http/retry-after.ts";
import { piecesOf } from "../../base/util/bytes.ts";
import { SECOND } from "../../base/util/time.ts";
import { formatDuration, KIB } from "../../base/util/units.ts";
import { isListed, isPlainlyPrivate, isPublicAddress } from "../../domain/webhooks/address.ts";
import { SECRET_PREFIX } from "../../domain/webhooks/endpoints.ts";
import { rootCause } from "../../store/protocol.ts";

export const DEADLINE_MS = 15 * SECOND;
/** No more of an answer is read. */
export const MAX_ANSWER_BYTES = KIB;

export interface Message {
  url: string;
  secret: string;
  /** A secret that has been rolled, and signs too for a while. */
  previous?: { secret: string; until: number } | null;
  eventId: string;
  body: string | Uint8Array;
}

export interface Receipt {
  /** Null if no answer came. */
  status: number | null;
  /** Null for a 2xx. */
  error: string | null;
  answer: string;
  /** What its `Retry-After` asks for, if it has one. */
  retryAfterMs?: number;
}

interface SendOptions {
  now: number;
  allowHosts: string[];
  signal?: AbortSignal;
  deadlineMs?: number;
  resolve?: typeof askDns;
  /** Waited for between the pieces of a large body. */
  pace?(): Promise<void>;
}

const NOT_PUBLIC = "The receiver's address is not public, and its host is not in webhooks.allowHosts.";

/** One signed POST, on a connection of its own. It never rejects, and follows no redirect. */
export async function send(message: Message, options: SendOptions): Promise<Receipt> {
  const { now, allowHosts, signal, deadlineMs = DEADLINE_MS, resolve = askDns, pace } = options;
  const body = typeof message.body === "string" ? Buffer.from(message.body) : message.body;
  const url = new URL(message.url);
  // An address in the URL is connected to without any lookup, so it is judged here.
  if (isPlainlyPrivate(url, allowHosts)) return { status: null, error: NOT_PUBLIC, answer: "" };

  const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "content-length": body.length,
      "user-agent": "Oncegate-Webhooks",
      ...(await signed(message, body, now, pace)),
    },
    agent: false,
    ...PATIENT_CONNECT,
    lookup: isListed(url, allowHosts) ? undefined : publicOnly(resolve),
    signal,
  });
  const late = () => request.destroy(new Error(`No answer came within ${formatDuration(deadlineMs)}.`));
  const deadline = setTimeout(late, deadlineMs);
  try {
    const response = await new Promise<IncomingMessage>((onResponse, onError) => {
      request.on("response", onResponse).on("error", onError);
      request.on("close", () => onError(new Error("The receiver closed the connection.")));
      void writeInPieces(request, body, pace).catch(onError);
    });
    const status = response.statusCode ?? 0;
    const receipt = { status, error: errorFor(status), answer: await beginningOf(response) };
    return response.headers["retry-after"]
      ? { ...receipt, retryAfterMs: retryAfterMs(response.headers, now) }
      : receipt;
  } catch (error) {
    return { status: null, error: rootCause(error).slice(0, 300), answer: "" };
  } finally {
    clearTimeout(deadline);
    request.destroy();
  }
}

/** The system would take megabytes from each socket in one turn of the event loop. */
async function writeInPieces(request: ClientRequest, body: Uint8Array, pace: SendOptions["pace"]): Promise<void> {
  const pieces = piecesOf(body, BYTES_PER_TURN);
  for (const piece of pieces.slice(0, -1)) {
    if (request.destroyed) return;
    await new Promise((resolve) => request.write(piece, resolve));
    await pace?.();
  }
  request.end(pieces.at(-1));
}

/** The headers of Standard Webhooks. */
async function signed(
  { secret, previous, eventId }: Message,
  body: Uint8Array,
  now: number,
  pace: SendOptions["pace"],
) {
  const timestamp = Math.floor(now / SECOND);
  const hmacs = [secret, ...(previous && previous.until > now ? [previous.secret] : [])].map((secret) =>
    createHmac("sha256", Buffer.from(secret.slice(SECRET_PREFIX.length), "base64")).update(`${eventId}.${timestamp}.`),
  );
  for (const piece of piecesOf(body, BYTES_PER_TURN)) {
    await pace?.();
    for (const hmac of hmacs) hmac.update(piece);
  }
  const signatures = hmacs.map((hmac) => `v1,${hmac.digest("base64")}`);
  return {
    "webhook-id": eventId,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatures.join(" "),
  };
}

function errorFor(status: number): string | null {
  if (status >= 200 && status < 300) return null;
  return `The receiver answered ${status}${status >= 300 && status < 400 ? ", and redirects are not followed" : ""}.`;
}

async function beginningOf(response: IncomingMessage): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of response) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length >= MAX_ANSWER_BYTES) break;
    }
  } catch {
    // The status has said all that counts, however the body ends.
  }
  return bytes.toString("utf8", 0, MAX_ANSWER_BYTES);
}

/** Not the system's lookup, whose few threads a customer's silent name server could take from everyone else. */
async function askDns(hostname: string): Promise<string[]> {
  const resolver = new Resolver({ timeout: 2 * SECOND, tries: 2 });
  const answers = await Promise.allSettled([resolver.resolve4(hostname), resolver.resolve6(hostname)]);
  return answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
}

/** The socket connects to the very addresses that were judged, so a name cannot change its answer in between. */
export function publicOnly(resolve: typeof askDns): LookupFunction {
  return async (hostname, { all }, done) => {
    const found = await resolve(hostname);
    const addresses = found.filter(isPublicAddress).map((address) => ({ address, family: isIP(address) }));
    const [first] = addresses;
    if (!first) done(new Error(found.length > 0 ? NOT_PUBLIC : `No address was found for ${hostname}.`), "");
    else if (all) done(null, addresses);
    else done(null, first.address, first.family);
  };
}

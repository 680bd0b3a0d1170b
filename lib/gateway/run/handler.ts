import { validateHeaderName, validateHeaderValue } from "node:http";
import type { HandlerResult } from "../../base/config/types.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { fromWebStream } from "../../base/http/fetch.ts";
import {
  fromWebHeaders,
  type HeaderMap,
  isBodiless,
  isBuffered,
  isJsonType,
  mediaType,
} from "../../base/http/message.ts";
import { EMPTY } from "../../base/util/bytes.ts";
import { SMALL_BYTES } from "../../runtime/shares/resources.ts";
import { toProblem } from "../problems.ts";
import type { Work } from "../work.ts";
import { askHandlerForUsage } from "./metered.ts";
import { type Answered, answered, type Result, uncertain } from "./result.ts";

/** A handler that ignores its signal cannot be stopped, but nothing that it returns afterwards counts. */
export function runHandler(work: Work): Promise<Result> {
  return new Promise((resolve) => {
    work.attempt.onAbort((reason) => resolve(uncertain(reason)));
    void invoke(work).then(resolve);
  });
}

async function invoke(work: Work): Promise<Result> {
  const {
    route,
    request: { ticket },
  } = work;
  const { share } = ticket;
  try {
    if (share.expectedAnswer(route.name) > 0) await prepareForLarge(work, !work.attempt.lease);
    else if (ticket.held("request_memory") > SMALL_BYTES) await takeTurn(work);
    if (work.attempt.isLate) return { kind: "not_sent", problem: new Problem("upstream_unavailable") };
    if (work.metered?.asks) askHandlerForUsage(work, work.metered.asks);
    let returned = route.handler?.(work.ctx) ?? {};
    // A result that is there already is counted before the next call's handler runs.
    if (typeof returned === "object" && "then" in returned) {
      returned = (await returned) ?? {};
      if (share.expectedAnswer(route.name) > 0) await prepareForLarge(work, false);
    }
    if (typeof returned !== "object") throw misshapen(`is a ${typeof returned}`);
    // By its shape, since a framework may have swapped the global class for one of its own.
    const result =
      "arrayBuffer" in returned ? fromResponse(work, returned) : fromResult(work, returned as HandlerResult);
    const size = isBuffered(result.answer) ? result.answer.body.length : 0;
    share.expectAnswer(route.name, size > SMALL_BYTES ? size : 0);
    ticket.hold("answer_memory", size - ticket.held("answer_memory"));
    return result;
  } catch (error) {
    if (work.attempt.aborted) return uncertain(work.attempt.aborted);
    return { kind: "failed", problem: toProblem(work.runtime, error, work.ids) };
  }
}

/**
 * The size of a handler's answer is known only once it has been made. So after a large one, that owner's next calls on
 * the route wait for room for another like it, and for a turn in which to make it.
 */
async function prepareForLarge(work: Work, refusable: boolean): Promise<void> {
  const { ticket } = work.request;
  const bytes = ticket.share.expectedAnswer(work.route.name) - ticket.held("answer_memory");
  await (refusable ? ticket.take("answer_memory", bytes) : ticket.takeEventually("answer_memory", bytes));
  await takeTurn(work);
}

/** What a handler does with a large body, until it first waits, counts as its owner's time. */
async function takeTurn({ request: { ticket }, attempt }: Work): Promise<void> {
  await ticket.turn();
  attempt.signal.throwIfAborted();
}

function fromResponse(work: Work, response: Response): Answered {
  const given = fromWebHeaders(response.headers);
  // `fetch` has decoded the body of a response that it returns, but leaves the headers as they came.
  if (response.url) delete given["content-encoding"];
  delete given["content-length"];
  const body = response.body ? fromWebStream(response.body).on("error", () => {}) : EMPTY;
  return answered(work, { status: checkedStatus(response.status), headers: checked(given), body }, false);
}

const RESULT_MEMBERS = ["status", "body", "headers", "charge", "usage", "quota"];

const misshapen = (fault: string) =>
  new TypeError(`A handler returns { ${RESULT_MEMBERS.join(", ")} } or a Response, but this result ${fault}`);

function fromResult(work: Work, result: HandlerResult): Answered {
  for (const name in result) if (!RESULT_MEMBERS.includes(name)) throw misshapen(`has "${name}"`);
  const status = checkedStatus(result.status ?? 200);
  const headers = result.headers ? checked(result.headers) : {};
  const body = isBodiless(status) ? EMPTY : encode(result.body, headers);
  const accepted = answered(work, { status, headers, body }, false);
  accepted.tally.readResult(result);
  return accepted;
}

/** JSON, except for bytes, and for a string under a content type of the handler's own. */
function encode(body: unknown, headers: HeaderMap): Uint8Array {
  if (body === undefined) return EMPTY;
  headers["content-type"] ??= body instanceof Uint8Array ? "application/octet-stream" : "application/json";
  if (body instanceof Uint8Array) return body;
  return Buffer.from(typeof body === "string" && !isJsonType(mediaType(headers)) ? body : JSON.stringify(body));
}

function checkedStatus(status: number): number {
  if (Number.isInteger(status) && status >= 200 && status <= 599) return status;
  throw new TypeError(`A handler's status must be from 200 to 599, not ${status}`);
}

/** Checked before the commit: an answer that cannot be sent must not be charged for and stored. */
function checked(given: NonNullable<HandlerResult["headers"]>): HeaderMap {
  const headers: HeaderMap = {};
  for (const [name, value] of Object.entries(given)) {
    validateHeaderName(name);
    for (const item of [value].flat()) validateHeaderValue(name, item as string);
    headers[name.toLowerCase()] = Array.isArray(value) ? value.map(String) : `${value}`;
  }
  return headers;
}

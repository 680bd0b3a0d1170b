import type { Readable } from "node:stream";
import { Problem } from "../../base/contracts/problem.ts";
import { isSessionCookie } from "../../base/http/cookies.ts";
import { type Answer, type HeaderMap, header } from "../../base/http/message.ts";
import type { Attempt } from "../../runtime/attempt.ts";
import type { HostedApi, Runtime } from "../../runtime/runtime.ts";
import type { Upstream } from "../../runtime/upstream/upstream.ts";
import type { ApiRequest } from "../call.ts";
import type { Work } from "../work.ts";
import { askingForUsage } from "./metered.ts";
import { pointBack } from "./point-back.ts";
import { requestHeaders } from "./request-headers.ts";
import { answered, type Result, type Unanswered, uncertain } from "./result.ts";

const hasPortal = ({ portal }: HostedApi) => portal !== undefined;

export async function forward(work: Work): Promise<Result> {
  const { runtime, request, input, attempt, route, metered } = work;
  const body = metered?.asks ? await askingForUsage(work, metered.asks) : input.bytes;
  const sent = body === input.bytes ? request : uncompressed(request);
  // Claims that shared a commit would all open their connections in one turn.
  if (request.ticket.isInBurst) await request.ticket.pace();
  const answer = await exchange(runtime, sent, attempt, body.length > 0 ? body : null, route.stream);
  if ("problem" in answer) return answer;
  const result = answered(work, answer, true);
  pointBack(request, result.answer.headers);
  const sharesOrigin = !runtime.settings.separateAdmin || request.config.apis.some(hasPortal);
  shieldSessions(result.answer.headers, sharesOrigin);
  return result;
}

function uncompressed(request: ApiRequest): ApiRequest {
  const { incoming } = request;
  return { ...request, incoming: { ...incoming, headers: { ...incoming.headers, "content-encoding": undefined } } };
}

/** Sends a request on with its path, query and bytes as they came. */
export async function exchange(
  { logger }: Runtime,
  request: ApiRequest,
  attempt: Attempt,
  body: Buffer | null,
  stream?: boolean,
): Promise<Answer<Readable> | Unanswered> {
  const upstream = request.api.backend as Upstream;
  const headers = requestHeaders(request, attempt, upstream);
  const answer = await upstream.send(
    { method: request.incoming.method, target: request.path + request.search, headers, body, stream },
    attempt,
  );
  if (!("sent" in answer)) return answer;

  const cause = answer.error.message || (answer.error as NodeJS.ErrnoException).code;
  logger.warn(
    { request_id: request.id, operation_id: attempt.operationId, cause },
    answer.sent ? "The upstream gave no answer" : "The upstream is out of reach",
  );
  return answer.sent ? uncertain(attempt.aborted) : { kind: "not_sent", problem: new Problem("upstream_unavailable") };
}

/** A sandbox gives an upstream's page an origin of its own, and so none of the dashboard's or a portal's rights. */
function shieldSessions(headers: HeaderMap, sharesOrigin: boolean): void {
  if (headers["set-cookie"])
    headers["set-cookie"] = [headers["set-cookie"]].flat().filter((cookie) => !isSessionCookie(cookie));
  if (!sharesOrigin) return;
  delete headers["service-worker-allowed"];
  // A browser guesses the type of a body that has no usable one, so all but a few known types count as pages.
  if (/^(application\/(json|pdf)|text\/event-stream)\s*(;[^,]*)?$/i.test(header(headers, "content-type") ?? "")) return;
  const sandbox = "sandbox allow-scripts allow-forms allow-popups allow-modals allow-downloads";
  headers["content-security-policy"] = [headers["content-security-policy"] ?? [], sandbox].flat();
}

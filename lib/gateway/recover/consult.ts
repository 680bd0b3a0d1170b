import type { Route } from "../../base/config/route.ts";
import type { Context, HandlerResult } from "../../base/config/types.ts";
import { adviseRetry } from "../../base/contracts/render.ts";
import { isBuffered, isSuccess } from "../../base/http/message.ts";
import { classify } from "../../domain/operations/endings.ts";
import type { Said } from "../../domain/recovery/commands.ts";
import type { Attempt } from "../../runtime/attempt.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Ticket } from "../../runtime/shares/ticket.ts";
import { restoreRequest, restoreWork } from "../restore.ts";
import type { Answered } from "../run/result.ts";
import { MAX_STORED_BYTES, run } from "../run/run.ts";
import { toStored } from "../settle/commit.ts";
import { effectsOf } from "../settle/effects.ts";
import type { Work } from "../work.ts";
import type { Ask } from "./ask.ts";

/** Calls `recover` with the first call's `ctx`, as if it were the route's handler. Rejects if it fails in any way. */
export async function consult(runtime: Runtime, ask: Ask, attempt: Attempt, ticket: Ticket): Promise<Said> {
  const restored = restoreRequest(runtime.config, ask);
  const recover = restored?.route.recover;
  if (!restored || !recover) throw new Error("This node's config has no recover for the request.");

  let outcome: { said: Said } | { thrown: unknown } | undefined;
  async function handler(ctx: Context): Promise<HandlerResult | Response> {
    try {
      const given = await recover?.(ctx);
      if (given === "not_run") outcome = { said: { finding: "not_run" } };
      else if (given === undefined || given === null) outcome = { said: { finding: "unknown", detail: null } };
      else return assertAnswer(given);
    } catch (thrown) {
      outcome = { thrown };
    }
    return { status: 500 };
  }

  const via = { apiKeyId: null, user: ask.request.recover?.user ?? null };
  const caller = await runtime.directory.callerFor(restored.api, ask.customer, via);
  const route = { ...restored.route, handler, stream: false };
  const work = await restoreWork(runtime, { ...restored, route }, { caller, ticket, attempt, meter: ask.meter });
  const result = await run(work);
  if (outcome && "thrown" in outcome) throw outcome.thrown;
  if (outcome) return outcome.said;
  if (result.kind !== "answered") throw new Error("Its answer could not be used. The log says why.");
  return settling(work, restored.route, result);
}

/** To a handler `{}` means 200. From a lookup that found nothing, it must not be charged as a success. */
function assertAnswer(given: HandlerResult | Response): HandlerResult | Response {
  if (typeof given === "object" && (given.status ?? given.body ?? null) !== null) return given;
  throw new TypeError('It must return { status, body }, a Response, "not_run" or undefined.');
}

/** What the answer would have done had it come in time. */
function settling(work: Work, route: Route, result: Answered): Said {
  const { contract } = work.request.api;
  const { answer } = result;
  if (!isBuffered(answer) || answer.body.length > MAX_STORED_BYTES) {
    if (!(answer.body instanceof Uint8Array)) answer.body.destroy();
    throw new Error("Its answer is too large to be stored.");
  }
  const { status, headers, body } = answer;
  const { state, uncertain } = classify(
    contract,
    { status, fromUpstream: !route.handler, withRetryAfter: "retry-after" in headers },
    { keyed: true, once: route.once !== undefined, retrySafe: route.retrySafe === true },
  );
  if (state === "held") return { finding: "unknown", detail: `It answered ${status}, which leaves the outcome open.` };
  if (status >= 400) adviseRetry(contract, headers, false);
  const stored = state === "completed" ? toStored({ answer, body }) : null;
  const effects = isSuccess(status) ? effectsOf(work, result) : null;
  return { finding: "answer", status, ending: { state, uncertain, answer: stored }, effects };
}

import type { EndState } from "../../db/vocabulary.ts";
import type { Api } from "../base/config/api.ts";
import type { ErrorCode } from "../base/contracts/errors.ts";
import { Problem } from "../base/contracts/problem.ts";
import { spell } from "../base/contracts/render.ts";
import type { Contract } from "../base/contracts/types.ts";
import { classify, type ResultKind } from "../domain/operations/endings.ts";
import { UNCLAIMED_MS } from "../domain/operations/unclaimed.ts";
import type { Topic } from "./types.ts";
import { code, either, headerName, listed, sentences, span } from "./words.ts";

/** "409 `outcome_unknown`", in the contract's words. */
export function errorName(contract: Contract, kind: ErrorCode): string {
  const spelt = spell(contract, new Problem(kind));
  return `${spelt.status}\u00a0${code(spelt.code)}`;
}

export function retriesTopic(api: Api): Topic {
  const { contract } = api;
  const { key, ms, headers } = contract;
  const methods = key.methods === "unsafe" ? "any method but GET, HEAD and OPTIONS" : listed(key.methods);
  const [advice] = headers.shouldRetry;
  const hasJobs = api.routes.some((route) => route.job);
  return {
    id: "retries",
    title: "Retries",
    blocks: [
      sentences(
        "Give each operation a new `Idempotency-Key`, such as a UUID, and send the same one with every retry of it.",
        "However often you retry, it is charged once.",
        key.required ? `A key is required on ${methods}.` : `Keys apply to ${methods}, and are optional.`,
        "Elsewhere the header is ignored, unless the route says otherwise.",
      ),
      sentences(
        `A key is 1 to ${key.maxLength} ${key.unit} long, and lasts ${span(ms.ttl)} from its first use.`,
        hasJobs && ms.jobTtl !== ms.ttl && `One that starts a job lasts ${span(ms.jobTtl)}.`,
        key.scope === "endpoint" ? "Keys are your account's own, route by route." : "Keys are your account's own.",
        "Requests are compared by method, path, query and body. In JSON, spacing and the order of members do not matter.",
      ),
      {
        columns: ["If the first call", "The same key again"],
        rows: [
          ["Succeeded", replayRule(contract)],
          ["Is still running", runningRule(contract)],
          [
            "Was another request",
            `${errorName(contract, "idempotency_key_reused")}. Only different work needs a new key.`,
          ],
          ["Was refused for its credential, input, rate, credit or quota", afterEnding(contract, "released")],
          ...endingRows(api),
        ],
      },
      sentences(
        "Retry when the connection fails or times out,",
        advice ? `and when an error has ${code(`${headerName(advice)}: true`)}.` : "and on the errors marked so below.",
        "Wait at least as long as `Retry-After` says, and otherwise back off, with jitter.",
        `Do not resend a write that has no key${key.retryHeader ? " and no retry count" : ""}: it may have run.`,
        api.routes.some(({ retrySafe, job }) => retrySafe && !job) &&
          contract.endings.uncertain === "held" &&
          "A route that is marked safe to run again does so where the table has an unknown outcome or a stored 5xx.",
      ),
      ...(key.retryHeader && !key.required ? [keylessRule(key.retryHeader)] : []),
    ],
  };
}

const keylessRule = (retryHeader: string) =>
  sentences(
    `SDKs such as OpenAI's and Anthropic's send no key, but count their attempts in ${code(headerName(retryHeader))}, from 0.`,
    "That is enough for a call that timed out or lost its connection before its answer began:",
    `a retry of the same request within ${span(UNCLAIMED_MS)}, with the same credential, waits for that call and gets its answer, for one charge.`,
    "An answer that is lost after it has begun is not kept, so its retry is a new call with a charge of its own. A key covers that too.",
  );

function replayRule({ replay }: Contract): string {
  const headers = Object.entries({ "idempotent-replayed": "true", ...replay.headers });
  const marks = listed(headers.map(([name, value]) => code(`${headerName(name)}: ${value}`)));
  return sentences(
    `The stored answer${replay.status === "original" ? " and status" : ` as a ${replay.status}`}, with ${marks}.`,
    "Nothing runs, and nothing is charged.",
    replay.chargeField && `Its ${code(replay.chargeField)} is 0.`,
  );
}

function runningRule(contract: Api["contract"]): string {
  const refusal = errorName(contract, "request_in_progress");
  return contract.ms.wait > 0
    ? `Waits up to ${span(contract.ms.wait)} for its result, and then gives ${refusal}.`
    : `${refusal}. With \`Prefer: wait=10\`, it first waits up to 10 seconds for the result (30 at most).`;
}

function afterEnding(contract: Contract, state: EndState): string {
  return {
    completed: "The stored error. Nothing runs; to try again, use a new key.",
    failed: `${errorName(contract, "previous_request_failed")}. To try again, use a new key.`,
    held: `${errorName(contract, "outcome_unknown")}, until support has found out what happened.`,
    retryable: "Runs again, as the same operation.",
    released: "Runs as new: the key is free.",
  }[state];
}

/** Asks the engine itself what each ending leads to, so that the page cannot disagree with it. */
function endingRows({ contract, upstream }: Api): string[][] {
  const stateOf = (result: ResultKind) =>
    classify(contract, result, { keyed: true, once: false, retrySafe: false }).state;
  const afterStatus = (status: number, withRetryAfter = false) =>
    stateOf({ status, withRetryAfter, fromUpstream: upstream !== undefined });
  const named = contract.endings.answers.flatMap((rule) => rule.status).filter((status) => typeof status === "number");

  const endings = [4, 5].flatMap((hundreds): [string, EndState][] => {
    const usual = afterStatus(hundreds * 100 + 99);
    const exceptions = new Map<EndState, string[]>();
    const note = (state: EndState, label: string) => exceptions.set(state, [...(exceptions.get(state) ?? []), label]);
    for (const status of [...new Set(named)].sort().filter((status) => Math.floor(status / 100) === hundreds)) {
      const [bare, told] = [afterStatus(status), afterStatus(status, true)];
      if (bare !== usual) note(bare, `${status}`);
      if (told !== bare) note(told, `${status} with \`Retry-After\``);
    }
    const rows = [...exceptions].map(([state, labels]): [string, EndState] => [`Ended with ${either(labels)}`, state]);
    return [...rows, [`Ended with ${rows.length > 0 ? "any other" : "a"} ${hundreds}xx`, usual]];
  });
  if (upstream) endings.push(["Never reached the service", stateOf("not_sent")]);
  endings.push(["May have run, but gave no answer", stateOf("uncertain")]);
  return endings.map(([ending, state]) => [ending, afterEnding(contract, state)]);
}

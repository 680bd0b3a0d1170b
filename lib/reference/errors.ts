import type { JsonSchema } from "../base/config/json-schema.ts";
import { ERRORS, type ErrorCode } from "../base/contracts/errors.ts";
import { Problem } from "../base/contracts/problem.ts";
import { renderProblem, spell } from "../base/contracts/render.ts";
import { standard } from "../base/contracts/standard.ts";
import type { Contract } from "../base/contracts/types.ts";
import { inferSchema } from "./infer.ts";
import type { Block, ErrorEntry } from "./types.ts";
import { code, headerName, sentences } from "./words.ts";

interface Setting {
  contract: Contract;
  referenceUrl: string;
  kinds: ErrorCode[];
  /** A contract may name each quota's error after it. */
  quotas: string[];
}

const REQUEST_ID = "req_01KF0B3Y5T8W2M6QXR4HZC0000";
const FIELDS = [{ field: "name", message: "Required" }];

/** An envelope is a function, so all that is said here of its shape is learnt by calling it. */
export function describeErrors(setting: Setting): { errors: ErrorEntry[]; envelope: JsonSchema; aboutErrors: Block[] } {
  const { contract } = setting;
  const problems = sampleProblems(setting);
  const entries = new Map<string, ErrorEntry>();
  for (const problem of problems) {
    const { kind } = problem;
    const { status, code } = spell(contract, problem);
    const entry = entries.get(code) ?? { code, aliases: [], cases: [] };
    entries.set(code, entry);
    if (entry.cases.some((known) => known.kind === kind)) continue;
    const description = problem.options.variant ? problem.message : ERRORS[kind].description;
    const example = bodyOf(setting, problem);
    entry.cases.push({
      kind,
      status,
      title: ERRORS[kind].title,
      description,
      retry: retryRule(contract, kind),
      example,
    });
  }

  const errors = [...entries.values()];
  for (const kind of setting.kinds.filter((kind) => !entries.has(kind))) {
    errors.find(({ cases }) => cases.some((known) => known.kind === kind))?.aliases.push(kind);
  }

  const own = [Problem.own(422, "own_code", "A route's own."), Problem.own(500, "own_code", "A route's own.", {})];
  const bodies = [...problems, ...own].map((problem) => bodyOf(setting, problem));
  return { errors, envelope: inferSchema(bodies), aboutErrors: aboutErrors(setting) };
}

function sampleProblems({ contract, kinds, quotas }: Setting): Problem[] {
  const problems = kinds.flatMap((kind) => {
    if (kind === "validation_error") return Problem.invalid(FIELDS);
    if (kind !== "quota_exceeded" || quotas.length === 0) return new Problem(kind);
    return quotas.map((name) => new Problem(kind, undefined, { detail: { quota_name: name } }));
  });
  if (!contract.errors.rate_limit_unavailable) return problems;
  const message = "The rate limit cannot be checked right now, so nothing ran. Retry shortly.";
  return [...problems, new Problem("unavailable", message, { variant: "rate_limit_unavailable" })];
}

function bodyOf({ contract, referenceUrl }: Setting, problem: Problem): unknown {
  const render = (by: Contract) =>
    renderProblem(by, problem, { requestId: REQUEST_ID, referenceUrl, keyed: true }).body;
  try {
    return JSON.parse(`${render(contract)}`);
  } catch {
    // As the gateway does with a user's envelope that has a fault.
    return JSON.parse(`${render(standard)}`);
  }
}

function retryRule({ headers }: Contract, kind: ErrorCode): string {
  const { retriable } = ERRORS[kind];
  if (typeof retriable === "boolean") return retriable ? "Retry" : "Do not retry";
  const [advice] = headers.shouldRetry;
  return advice ? `Retry if ${code(headerName(advice))} is true` : "Retry with the same idempotency key";
}

function aboutErrors(setting: Setting): Block[] {
  const { errorType, requestId } = setting.contract.headers;
  return [
    sentences(
      `An error is ${code(errorType)}. Match on its code, since messages may change.`,
      "A route may also answer with a code of its own; the `Oncegate-Error` header always names the nearest one here.",
      `Every answer has a request ID in ${code(headerName(requestId[0] ?? ""))}: quote it to support.`,
    ),
    { label: "error", code: JSON.stringify(bodyOf(setting, new Problem("unauthorized")), null, 2) },
  ];
}

import type { JsonSchema } from "../base/config/json-schema.ts";
import { ERRORS, type ErrorCode } from "../base/contracts/errors.ts";
import { Problem } from "../base/contracts/problem.ts";
import { renderProblem, spell } from "../base/contracts/render.ts";
import { standard } from "../base/contracts/standard.ts";
import type { Contract } from "../base/contracts/types.ts";
import { inferSchema } from "./infer.ts";
import { aboutBackendErrors } from "./own-errors.ts";
import { SAMPLE_REQUEST_ID, sampleProblems } from "./samples.ts";
import type { Block, ErrorEntry } from "./types.ts";
import { code, headerName, sentences } from "./words.ts";

interface Setting {
  contract: Contract;
  referenceUrl: string;
  kinds: ErrorCode[];
  quotas: string[];
  /** Some routes pass on a backend's answers. */
  forwards?: boolean;
}

/** An envelope is a function, so all that is said here of its shape is learnt by calling it. */
export function describeErrors(setting: Setting): { errors: ErrorEntry[]; envelope: JsonSchema; aboutErrors: Block[] } {
  const { contract } = setting;
  const problems = sampleProblems(contract, setting.kinds, setting.quotas);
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
      description: hasCode(example, code) ? description : `${description} Its body has no code.`,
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
  return { errors, envelope: inferSchema(bodies), aboutErrors: aboutErrors(setting, errors) };
}

function bodyOf({ contract, referenceUrl }: Setting, problem: Problem): unknown {
  const render = (by: Contract) =>
    renderProblem(by, problem, { requestId: SAMPLE_REQUEST_ID, referenceUrl, keyed: true }).body;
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

const hasCode = (body: unknown, code: string) => JSON.stringify(body).includes(JSON.stringify(code));

function aboutErrors(setting: Setting, errors: ErrorEntry[]): Block[] {
  const { contract, forwards } = setting;
  const { errorType, requestId } = contract.headers;
  const own = bodyOf(setting, Problem.own(422, "own_code", "A route's own."));
  const allHaveCodes = errors.every(({ code, cases }) => cases.every(({ example }) => hasCode(example, code)));
  return [
    sentences(
      `An error is ${code(errorType)}.`,
      allHaveCodes
        ? "Match on its code, since messages may change."
        : "Not every body has a code, so match on the `Oncegate-Error` header, since messages may change.",
      hasCode(own, "own_code")
        ? "A route may also answer with a code of its own; the `Oncegate-Error` header then names the nearest one here."
        : "A route's own errors have only a message, and the nearest of these codes in that header.",
      `Every answer has a request ID in ${code(headerName(requestId[0] ?? ""))}: quote it to support.`,
    ),
    ...(forwards ? [aboutBackendErrors(contract)] : []),
    { label: "error", code: JSON.stringify(bodyOf(setting, new Problem("unauthorized")), null, 2) },
  ];
}

import type { BufferedAnswer, HeaderMap } from "../http/message.ts";
import { ERRORS } from "./errors.ts";
import type { Problem } from "./problem.ts";
import type { Contract } from "./types.ts";

/** RFC 9457's `type` for a problem that has no page. */
const NO_DOCS = "about:blank";

/** What is known of the call that an error answers. */
export interface Occasion {
  requestId: string;
  /** The API's reference page, unless the config turns it off. */
  referenceUrl: string | null;
  /** A retry gets this call's outcome rather than a second run. */
  keyed?: boolean;
  rerunSafe?: boolean;
  /** A retry cannot help, whatever the error: it is stored, say, or its key is held. */
  final?: boolean;
}

/** A problem's status and code in a contract's words. */
export function spell(contract: Contract, { kind, options }: Problem): { status: number; code: string } {
  if (options.own) return options.own;
  const spelling = (options.variant && contract.errors[options.variant]) ?? contract.errors[kind];
  return {
    status: spelling?.status ?? ERRORS[kind].status,
    code: spelling?.code?.replace(/\{(\w+)\}/g, (_, name: string) => String(options.detail?.[name] ?? name)) ?? kind,
  };
}

/** The one place where an error becomes an answer. */
export function renderProblem(contract: Contract, problem: Problem, occasion: Occasion): BufferedAnswer {
  const { kind, message, options } = problem;
  const { status, code } = spell(contract, problem);
  const retriable = isRetriable(problem, occasion);

  const headers: HeaderMap = { "content-type": contract.headers.errorType, "oncegate-error": kind };
  adviseRetry(contract, headers, retriable);
  const { retryAfter } = contract.headers;
  if (retriable && ERRORS[kind].retriable === true && (retryAfter === "any" || retryAfter.includes(status))) {
    headers["retry-after"] = `${options.retryAfterSeconds ?? 1}`;
  }
  if (status === 401 && contract.credentials.includes("bearer")) headers["www-authenticate"] = "Bearer";

  // A code that a handler or a template made up has no entry of its own on the page.
  const anchor = options.own || contract.errors[kind]?.code?.includes("{") ? kind : code;
  const body = contract.envelope({
    kind,
    code,
    status,
    title: ERRORS[kind].title,
    message,
    retriable,
    requestId: occasion.requestId,
    docsUrl: occasion.referenceUrl === null ? NO_DOCS : `${occasion.referenceUrl}#${anchor}`,
    detail: options.detail,
    fields: options.fields,
    fromHandler: options.own !== undefined,
  });
  const error = { code: kind, message, detail: options.detail };
  return { status, headers, body: Buffer.from(JSON.stringify(body)), error };
}

export function adviseRetry(contract: Contract, headers: HeaderMap, retriable: boolean): void {
  for (const name of contract.headers.shouldRetry) headers[name] = `${retriable}`;
}

function isRetriable({ kind }: Problem, { keyed = false, rerunSafe = false, final = false }: Occasion): boolean {
  const rule = ERRORS[kind].retriable;
  if (final) return false;
  if (rule === "keyed") return keyed || rerunSafe;
  return rule === "safe" ? rerunSafe : rule;
}

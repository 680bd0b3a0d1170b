import type { Route } from "../base/config/route.ts";
import { Problem } from "../base/contracts/problem.ts";
import { spell } from "../base/contracts/render.ts";
import type { Contract } from "../base/contracts/types.ts";
import { classify } from "../domain/operations/endings.ts";
import type { OwnError } from "./types.ts";
import { code, either, sentences } from "./words.ts";

/** The error that a contract sends in place of the work's own answer with this status, if any. */
export function replacementFor(contract: Contract, status: number, fromUpstream: boolean) {
  const call = { keyed: true, once: false, retrySafe: false };
  const { sendAs } = classify(contract, { status, fromUpstream, withRetryAfter: false }, call);
  return sendAs && spell(contract, new Problem(sendAs));
}

export const ownErrorsOf = (contract: Contract, { errors = {}, handler, job }: Route): OwnError[] =>
  Object.entries(errors).map(([code, { status, description }]) =>
    job
      ? { status, code, description: `${description} It fails the job, as its \`error.type\`.` }
      : { status, code, description, ...replacementFor(contract, status, !handler) },
  );

/** For an API that forwards calls to a backend. */
export function aboutBackendErrors(contract: Contract): string {
  const replaced = contract.endings.answers.flatMap(({ status, sendAs }) => (sendAs ? status : []));
  return sentences(
    `An error without the ${code("Oncegate-Error")} header comes from the service behind this API, in a format of its own,`,
    "and is passed on as it is.",
    replaced.length > 0 && `Only its ${either(replaced.map(String))} is replaced by one of the errors below.`,
  );
}

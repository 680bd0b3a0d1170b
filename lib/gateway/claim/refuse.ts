import type { Difference } from "../../../db/vocabulary.ts";
import { differences } from "../../base/body/fingerprint.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { parseTarget } from "../../base/http/paths.ts";
import { asBuffer, EMPTY } from "../../base/util/bytes.ts";
import { formatSize } from "../../base/util/units.ts";
import type { FirstRequest, Refusal } from "../../domain/operations/claim.ts";
import { validateInput } from "../admit/input.ts";
import type { ApiRequest } from "../call.ts";
import type { CallWork } from "../work.ts";
import { comparable, MAX_KEPT_REQUEST_BYTES } from "./args.ts";
import { creditProblem } from "./credit.ts";

/** The error for a claim that was refused. */
export async function refusalOf(work: CallWork, refusal: Refusal): Promise<Problem> {
  const { call } = work;
  if ("price" in refusal) return creditProblem(refusal, call.api.unit);
  if (refusal.reason === "too_many_running") {
    const message = `The plan allows ${refusal.limit} running at once, and no more. Retry when one has ended.`;
    return new Problem("rate_limited", message, { detail: { concurrency: refusal.limit } });
  }
  if (refusal.reason === "quota_exceeded") {
    const { name, limit, active, reserved, requested } = refusal;
    const pending = reserved > 0 ? `, ${reserved} more pending` : "";
    const message = `The ${name} quota is ${limit}, with ${active} in use${pending}, and this call needs ${requested}.`;
    const detail = { plan: call.caller?.plan, quota_name: name, quota: limit, active, requested };
    return new Problem(refusal.reason, message, { detail });
  }

  call.operationId = refusal.operationId;
  if (refusal.first) call.diff = await diffFrom(work, refusal.first).catch(() => null);
  const detail = {
    ...(call.key !== null && { idempotency_key: call.key }),
    ...(refusal.reason === "request_in_progress" && { state: "in_progress" }),
    original_request_id: refusal.firstRequestId,
  };
  return new Problem(refusal.reason, undefined, { detail });
}

/** Reads the first request again as it was read then, and compares. */
async function diffFrom({ call, route, input }: CallWork, first: NonNullable<FirstRequest>): Promise<Difference[]> {
  const firstRequest: ApiRequest = { ...call, ...parseTarget(first.target), incoming: { ...call.incoming, ...first } };
  const firstRoute = call.api.router.find(first.method, firstRequest.path)?.route ?? route;
  const second = comparable(call, route, input);
  if (!first.bodyOmitted) {
    const firstInput = await validateInput(firstRequest, firstRoute, asBuffer(first.body ?? EMPTY));
    return differences(comparable(firstRequest, firstRoute, firstInput), second);
  }

  const { path, search } = firstRequest;
  const found = differences({ ...second, method: first.method, path, search, body: null }, { ...second, body: null });
  const before = `(over ${formatSize(MAX_KEPT_REQUEST_BYTES)}, so not kept)`;
  return found.length > 0 ? found : [{ path: "body", before, after: `(${input.bytes.length} bytes)` }];
}

import type { StoredHeaders, StoredRequest } from "../../../db/tables/operations.ts";
import type { Route } from "../../base/config/route.ts";
import { newId } from "../../base/util/ids.ts";
import { looksSecret } from "../../base/util/mask.ts";
import type { Caller } from "../../domain/customers/caller.ts";
import { JOB_BYTES } from "../../domain/jobs/budget.ts";
import { acceptedAnswer } from "../../domain/jobs/document.ts";
import type { NewJob } from "../../domain/jobs/lifecycle.ts";
import type { ClaimArgs } from "../../domain/operations/claim.ts";
import { classify } from "../../domain/operations/endings.ts";
import { quote } from "../../domain/pricing/quote.ts";
import { onceHash, retryCount, scopeHash } from "../admit/key.ts";
import type { Call } from "../call.ts";
import { logRow } from "../log-row.ts";
import type { CallWork } from "../work.ts";
import { fingerprintOf, MAX_KEPT_REQUEST_BYTES } from "./compare.ts";
import { termsFor } from "./meter.ts";
import { Waiter } from "./waiter.ts";

/** What a call asks the store for, or null if it has no key, retry count, price, meter, quota, `once` or job, and so needs no claim. */
export function claimArgsFor(work: CallWork, caller: Caller): ClaimArgs | Promise<ClaimArgs> | null {
  const { call, route, ctx, keyed } = work;
  const meter = route.meter && termsFor(work, route.meter);
  const { price, quotas } = quote(route, ctx, caller, meter);
  call.price = price;
  const count = call.key === null ? retryCount(call) : null;
  if (!keyed && count === null && price === 0 && quotas.length === 0 && !route.job && !route.meter) return null;

  const print = fingerprintOf(work);
  const asked = { price, meter, quotas, count };
  if (typeof print === "string") return argsWith(work, caller, asked, print);
  return print.then((made) => argsWith(work, caller, asked, made));
}

type Asked = Pick<ClaimArgs, "price" | "meter" | "quotas"> & { count: number | null };

function argsWith(work: CallWork, caller: Caller, { price, meter, quotas, count }: Asked, print: string): ClaimArgs {
  const { call, route, input, ctx, keyed } = work;
  const { contract } = call.api;
  const now = work.runtime.clock.now();
  if (count !== null) work.waiter = new Waiter(work.runtime, call, caller, count, print);
  const runsLater = route.job !== undefined || (route.recover !== undefined && (keyed || count !== null));
  const kept = runsLater || (keyed && input.bytes.length <= MAX_KEPT_REQUEST_BYTES);
  const request = keyed || runsLater ? storedRequest(call, route, kept) : null;
  return {
    customerId: caller.customerId,
    api: call.api.name,
    route: route.name,
    requestId: call.id,
    newOperationId: work.attempt.operationId,
    now,
    scope: call.key === null ? null : { key: call.key, hash: scopeHash(call, route, caller, call.key) },
    onceHash: route.once ? onceHash(call, route, caller, onceValue(route.once(ctx))) : null,
    keyless: work.waiter?.keyless,
    fingerprint: print,
    price,
    terms: caller.terms,
    meter,
    concurrency: route.job ? undefined : caller.concurrency,
    quotas,
    leaseMs: contract.ms.lease,
    ttlMs: route.job ? contract.ms.jobTtl : contract.ms.ttl,
    onLapse: classify(contract, "uncertain", {
      keyed: keyed || count !== null,
      once: work.once,
      retrySafe: work.retrySafe,
    }).state,
    request,
    requestBody: kept ? input.bytes : null,
    job: route.job ? newJob(work, route.job, caller, request, now) : null,
    dryRun: false,
    spareLeases: work.runtime.directory.recovering,
  };
}

/** A missing value would make all such calls one and the same, for good. */
function onceValue(value: unknown): string {
  if ((typeof value === "string" && value !== "") || Number.isSafeInteger(value)) return `${value}`;
  throw new TypeError(`A route's once must return a string or a safe integer, but returned ${JSON.stringify(value)}`);
}

function storedRequest(call: Call, route: Route, bodyKept: boolean): StoredRequest {
  const { incoming, path, search, secret, api, caller } = call;
  const whole = route.job !== undefined || route.recover !== undefined;
  const isCredential = (name: string) => looksSecret(name) || api.credentialHeaders?.includes(name);
  const headers: StoredHeaders = {};
  for (const name of whole ? Object.keys(incoming.headers) : ["content-type", "content-encoding"]) {
    const value = incoming.headers[name];
    if (value === undefined || (whole && (isCredential(name) || (secret && value.includes(secret))))) continue;
    headers[name] = value;
  }
  const request: StoredRequest = { method: incoming.method, target: path + search, headers };
  if (route.recover) request.recover = { timeoutMs: route.timeoutMs, user: caller?.user ?? null };
  if (whole) request.peer = { address: incoming.address, secure: incoming.secure };
  if (!bodyKept) request.bodyOmitted = true;
  return request;
}

function newJob(
  { call, route, input }: CallWork,
  job: NonNullable<Route["job"]>,
  caller: Caller,
  request: StoredRequest | null,
  now: number,
): NewJob {
  const { api } = call;
  const row: NewJob["row"] = {
    id: newId("job", now),
    api: api.name,
    customerId: caller.customerId,
    user: caller.user,
    apiKeyId: caller.apiKeyId,
    route: route.name,
    type: job.type,
    status: "queued",
    attempts: 0,
    backoffMs: job.backoffMs,
    estimateMs: job.estimateMs,
    progress: { pct: 0, step: "queued" },
    error: null,
    attemptLog: [],
    createdAt: now,
    runAt: now,
    startedAt: null,
    finishedAt: null,
    expiresAt: now + api.contract.ms.jobKeep,
    keptBytes: JOB_BYTES + JSON.stringify(request).length + input.bytes.length,
    result: null,
  };
  const answer = acceptedAnswer(api, row, now);
  return { row, answer, log: logRow(call, answer), maxQueuedBytes: call.config.jobs.maxQueued };
}

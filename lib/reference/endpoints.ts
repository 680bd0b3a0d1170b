import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Api } from "../base/config/api.ts";
import { type JsonSchema, jsonSchemaOf } from "../base/config/json-schema.ts";
import type { Route } from "../base/config/route.ts";
import type { ErrorCode } from "../base/contracts/errors.ts";
import { isSafeMethod } from "../base/http/message.ts";
import { formatAmount } from "../base/util/amounts.ts";
import { acceptedJobSchema } from "../domain/jobs/document.ts";
import { isPriced } from "../domain/pricing/quote.ts";
import { defaultPool } from "../gateway/admit/admit.ts";
import { keyPolicy } from "../gateway/admit/key.ts";
import { meterFact } from "./metering.ts";
import { ownErrorsOf } from "./own-errors.ts";
import { rebase } from "./schemas.ts";
import { namesOf, type Plans } from "./topics.ts";
import type { Endpoint } from "./types.ts";
import { code, either, span } from "./words.ts";

const COMMON_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];

/** One for each route, and for an `ALL` route one for each common method. A route that another hides has none. */
export function describeEndpoints(api: Api, plans: Plans): Endpoint[] {
  const shape = (route: Route) => route.path.replace(/\/:\w+/g, "/:");
  const winner = (route: Route, method: string) => {
    const rivals = api.routes.filter((other) => shape(other) === shape(route));
    return rivals.find((other) => other.method === method) ?? rivals.find((other) => other.method === "ALL");
  };
  return api.routes.flatMap((route) =>
    (route.method === "ALL" ? COMMON_METHODS : [route.method])
      .filter((method) => winner(route, method) === route)
      .map((method) => describeEndpoint(api, plans, route, method)),
  );
}

function describeEndpoint(api: Api, plans: Plans, route: Route, method: string): Endpoint {
  const key = keyPolicy(api.contract, route, method);
  const mayHaveBody = !isSafeMethod(method) && (method !== "DELETE" || route.body !== undefined);
  const schema = route.body && jsonSchemaOf(route.body, "input");
  const body = schema ? { schema, required: !("default" in schema) && !acceptsNothing(route.body) } : "any";
  return {
    method,
    path: route.path,
    // The first word of the path that is no version.
    group: route.path.split("/").find((segment) => /^(?!v\d+$|api$)\w/.test(segment)) ?? "/",
    summary: route.summary ?? "",
    facts: factsOf(api, plans, route, method, key).filter((fact) => typeof fact === "string"),
    public: route.public ?? false,
    key,
    priced: isPriced(route),
    forwarded: !route.handler && !route.job,
    query: route.query ? jsonSchemaOf(route.query, "input") : null,
    body: mayHaveBody ? body : null,
    example: route.example,
    successes: successesOf(api, route, key),
    content: contentOf(api, route),
    errors: errorsOf(plans, route, method, key),
    ownErrors: ownErrorsOf(api.contract, route),
  };
}

function acceptsNothing(schema: StandardSchemaV1 | undefined): boolean {
  try {
    const result = schema?.["~standard"].validate(undefined);
    if (!(result instanceof Promise)) return !result?.issues;
    result.catch(() => {});
  } catch {
    // A validator that throws accepts nothing of the kind.
  }
  return false;
}

function factsOf({ unit, authenticate }: Api, plans: Plans, route: Route, method: string, key: Endpoint["key"]) {
  const { price, quota, job } = route;
  if (route.public) return ["No credential needed"];
  const poolOn = ({ pools }: Plans[number][1]) => route.pool ?? defaultPool(method, "write" in pools);
  const pools = namesOf(plans, "pools").filter((name) => plans.some(([, plan]) => poolOn(plan) === name));
  const quotas = typeof quota === "function" ? [] : Object.entries(quota ?? {});
  return [
    typeof price === "function" ? "Priced by the request" : price && `Costs ${formatAmount(price, unit)}`,
    route.meter && meterFact(route.meter, unit),
    job && `Starts a job, of about ${span(job.estimateMs)}`,
    !authenticate && route.scope && `Scope ${code(route.scope)}`,
    pools.length > 0 && `Pool ${either(pools.map(code))}`,
    typeof quota === "function" && "Counts against a quota",
    ...quotas.map(([name, amount]) => `Uses ${amount} of the ${code(name)} quota`),
    key !== "none" && `Idempotency key ${key}`,
    route.once && "Succeeds once; later calls replay, under any key",
    route.retrySafe && !isSafeMethod(method) && !job && "Safe to run again after a fault",
  ];
}

function successesOf({ contract }: Api, { job, responseStatus }: Route, key: Endpoint["key"]): Endpoint["successes"] {
  const { status } = contract.replay;
  const first = job
    ? { status: 202, description: "The job is queued." }
    : ({ status: responseStatus ?? "2XX", description: "Success." } as const);
  const sameStatus = key === "none" || status === "original" || status === first.status;
  return sameStatus
    ? [first]
    : [first, { status, description: first.status === "2XX" ? "Success, or a replay." : "A replay." }];
}

function contentOf({ contract }: Api, { response, job, price, meter }: Route): Endpoint["content"] {
  const declared = (response && jsonSchemaOf(response, "output")) ?? null;
  const schema = job ? acceptedJob(declared) : declared;
  if (!schema) return {};
  const { chargeField } = contract.replay;
  if (!chargeField || (price === undefined && !meter) || !schema.properties) return { "application/json": schema };
  return {
    "application/json": { ...schema, properties: { [chargeField]: { type: "integer" }, ...schema.properties } },
  };
}

/** A job route's `response` describes the job's result. */
function acceptedJob(result: JsonSchema | null): JsonSchema | null {
  const job = jsonSchemaOf(acceptedJobSchema, "output");
  if (!job || !result) return job;
  const anyOf = [rebase(result, "#/properties/result/anyOf/0"), { type: "null" }];
  return { ...job, properties: { ...job.properties, result: { anyOf, description: "Once the job has completed." } } };
}

function errorsOf(plans: Plans, route: Route, method: string, key: Endpoint["key"]): ErrorCode[] {
  const keyed = key !== "none" || route.once !== undefined;
  const forwarded = !route.handler && !route.job;
  const possible: Partial<Record<ErrorCode, unknown>> = {
    validation_error: true,
    unauthorized: !route.public,
    forbidden: route.scope,
    not_found: route.path.includes("/:"),
    body_too_large: !isSafeMethod(method),
    idempotency_key_required: key === "required",
    idempotency_key_invalid: key !== "none",
    idempotency_key_reused: keyed,
    request_in_progress: keyed,
    // An operator can give any customer a spend limit, whatever its plan says.
    spend_limit_reached: isPriced(route),
    insufficient_credits: isPriced(route) && plans.some(([, plan]) => plan.billing === "prepaid"),
    rate_limited: !route.public && (namesOf(plans, "pools").length > 0 || plans.some(([, plan]) => plan.concurrency)),
    quota_exceeded:
      route.quota || (route.meter && plans.some(([, plan]) => Object.values(plan.quotas).some(({ counts }) => counts))),
    upstream_unavailable: forwarded,
    upstream_failed: forwarded,
    upstream_timeout: !route.job,
    unavailable: true,
    internal_error: true,
  };
  return (Object.keys(possible) as ErrorCode[]).filter((kind) => possible[kind]);
}

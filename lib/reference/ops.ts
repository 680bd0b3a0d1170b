import { ROLES } from "../../db/vocabulary.ts";
import { type JsonSchema, jsonSchemaOf } from "../base/config/json-schema.ts";
import { ERROR_CODES, type ErrorCode } from "../base/contracts/errors.ts";
import { extend } from "../base/contracts/extend.ts";
import { standard } from "../base/contracts/standard.ts";
import { OPS_PATH, SESSION_COOKIE } from "../base/http/paths.ts";
import type { OpsCall } from "../ops/call.ts";
import { OPS_AREAS } from "../ops/table.ts";
import { describeErrors } from "./errors.ts";
import type { Endpoint, Reference, Topic } from "./types.ts";
import { code, either, sentences } from "./words.ts";

const contract = extend(standard, { credentials: ["bearer"] });

/** Only work that runs for a customer ends in these. */
const NOT_IN_OPS = /^(upstream_.*|outcome_unknown|previous_request_failed|result_not_stored|idempotency_key_required)$/;
const FORMAT = { type: "string", enum: ["json", "csv"], description: "`csv` downloads the whole list." };

const TOPICS: Topic[] = [
  {
    id: "authentication",
    title: "Authentication",
    blocks: [
      sentences(
        "Send an ops token as `Authorization: Bearer <token>`. Admins make tokens in the dashboard or with `POST /tokens`,",
        "and `ONCEGATE_ADMIN_TOKEN` is one. The dashboard makes these same calls, with its session cookie.",
        "With `--admin-port`, this API is served on that port only.",
      ),
      {
        columns: ["Role", "May"],
        rows: [
          ["`viewer`", "Read"],
          ["`support`", "Also refund"],
          ["`operator`", "Also change customers, plans, idempotency keys and jobs"],
          ["`admin`", "Also manage users and tokens, and erase customers"],
        ],
      },
    ],
  },
  {
    id: "retries",
    title: "Retries",
    blocks: [
      sentences(
        "A write may carry an `Idempotency-Key`, which belongs to your token or user and lasts 24 hours.",
        "The change, its key and its audit row commit together, so a retry with that key changes nothing: it gets the",
        "first answer, with `Idempotent-Replayed: true` and without any secret that was shown once.",
        "Another request under the same key gets 422 `idempotency_key_reused`. A write that is refused leaves its key free.",
      ),
    ],
  },
  {
    id: "lists",
    title: "Lists",
    blocks: [
      sentences(
        "Lists are newest first, and answer `{ data, has_more, next_cursor }`. Pass `next_cursor` back as `cursor` for the",
        "next page; `limit` is 1 to 200. A filter that a list does not know is refused. Times are in ISO 8601.",
      ),
    ],
  },
];

export function describeOps(origin: string): Reference {
  const kinds = ERROR_CODES.filter((kind) => !NOT_IN_OPS.test(kind));
  return {
    name: "ops",
    title: "Ops API",
    summary: "Customers, credits, plans, idempotency keys, jobs and the request log: all that the dashboard can do.",
    baseUrl: `${origin}${OPS_PATH}/v1`,
    contract,
    cookie: SESSION_COOKIE,
    limitHeaders: {},
    topics: TOPICS,
    endpoints: Object.entries(OPS_AREAS).flatMap(([area, calls]) => calls.map((call) => describeCall(area, call))),
    ...describeErrors({ contract, referenceUrl: `${origin}/reference/ops`, kinds, quotas: [] }),
  };
}

function describeCall(group: string, call: OpsCall): Endpoint {
  const { method, path, summary, role, status, csv, contentType } = call;
  const input = jsonSchemaOf(call.input, "input") ?? {};
  const inQuery = call.inputIn === "query";
  const keyed = method !== "GET" && role !== "anyone";
  const query: JsonSchema = csv ? { ...input, properties: { ...input.properties, format: FORMAT } } : input;
  const errors: (ErrorCode | false)[] = [
    "validation_error",
    "unauthorized",
    "forbidden",
    "not_found",
    !inQuery && "body_too_large",
    keyed && "idempotency_key_reused",
    keyed && "invalid_state",
    role === "anyone" && !inQuery && "rate_limited",
    "unavailable",
    "internal_error",
  ];
  return {
    method,
    path,
    group,
    summary,
    facts: [role === "anyone" ? "No credential needed" : `Role ${either(ROLES.slice(ROLES.indexOf(role)).map(code))}`],
    public: role === "anyone",
    key: keyed ? "optional" : "none",
    priced: false,
    forwarded: false,
    query: inQuery ? query : null,
    body: inQuery ? null : { schema: input, required: !call.input.safeParse({}).success },
    successes: [{ status, description: status === 201 ? "Created." : "Success." }],
    content: {
      [contentType?.split(";")[0] ?? "application/json"]: jsonSchemaOf(call.output, "output") ?? {},
      ...(csv && { "text/csv": { type: "string" } }),
    },
    errors: errors.filter((kind) => kind !== false),
  };
}

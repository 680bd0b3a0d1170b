import { z } from "zod";
import { CREDENTIAL_NAMES } from "../contracts/credentials.ts";
import { ERROR_CODES } from "../contracts/errors.ts";
import { extend } from "../contracts/extend.ts";
import { CONTRACTS, type ContractName } from "../contracts/index.ts";
import { commonLimitHeaders } from "../contracts/limit-headers.ts";
import type { Contract, ContractChanges } from "../contracts/types.ts";
import { DAY, MINUTE } from "../util/time.ts";
import { type Duration, formatDuration, parseDuration } from "../util/units.ts";
import {
  callable,
  durationBetween,
  HEADER_NAME,
  HEADER_VALUE,
  headerMap,
  headerName,
  isString,
  name,
} from "./fields.ts";

const span = (min: number, max: number) => durationBetween(min, max).transform((ms) => formatDuration(ms) as Duration);
const lifetime = span(1, 3650 * DAY);
const status = z.int().min(200).max(599);
const STATES = ["failed", "held", "retryable", "released"] as const;
const section = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).partial();

/** These headers are made after a call has been charged and logged, so a mistake in one must not cost it its answer. */
const onlySendable =
  (limitHeaders: Contract["limitHeaders"]): Contract["limitHeaders"] =>
  (decision) => {
    try {
      const entries = Object.entries(limitHeaders(decision)).map(
        ([name, value]) => [name.toLowerCase(), `${value}`] as const,
      );
      return Object.fromEntries(entries.filter(([name, value]) => HEADER_NAME.test(name) && HEADER_VALUE.test(value)));
    } catch {
      return commonLimitHeaders(decision);
    }
  };

const changes = section({
  name,
  credentials: z.array(z.enum(CREDENTIAL_NAMES)).min(1),
  key: section({
    headers: z.array(headerName).min(1),
    retryHeader: headerName.nullable(),
    methods: z.union([z.literal("unsafe"), z.array(z.string().toUpperCase())]),
    required: z.boolean(),
    maxLength: z.int().min(1).max(512),
    unit: z.enum(["bytes", "characters"]),
    quoted: z.boolean(),
    padded: z.boolean(),
    scope: z.enum(["customer", "endpoint"]),
  }),
  ttl: lifetime,
  lease: span(200, DAY),
  wait: span(0, MINUTE),
  strictQuery: z.boolean(),
  jobs: section({ keep: lifetime, ttl: lifetime }),
  endings: section({
    notSent: z.enum(STATES),
    uncertain: z.enum(STATES),
    answers: z.array(
      z.strictObject({
        status: z.array(z.union([status, z.enum(["3xx", "4xx", "5xx"])])),
        fromUpstream: z.literal(true).optional(),
        withRetryAfter: z.literal(true).optional(),
        state: z.enum([...STATES, "completed", "uncertain"]),
        sendAs: z.enum(ERROR_CODES).optional(),
      }),
    ),
  }),
  replay: section({
    status: z.union([z.literal("original"), z.int().min(200).max(203)]),
    job: z.enum(["original", "current"]),
    headers: headerMap,
    chargeField: z.string().nullable(),
  }),
  limits: section({
    window: z.enum(["fixed", "sliding"]),
    per: z.enum(["customer", "apiKey"]),
    whenDown: z.enum(["local", "refuse"]),
  }),
  headers: section({
    requestId: z.array(headerName).min(1),
    shouldRetry: z.array(headerName),
    echoKey: z.boolean(),
    retryAfter: z.union([z.literal("any"), z.array(status)]),
    errorType: z.string(),
    withheld: z.array(headerName),
  }),
  errors: z.partialRecord(
    z.enum([...ERROR_CODES, "rate_limit_unavailable"]),
    section({ status: status.min(400), code: z.string() }),
  ),
  envelope: callable<Contract["envelope"]>(),
  limitHeaders: callable<Contract["limitHeaders"]>().transform(onlySendable),
}) satisfies z.ZodType<ContractChanges>;

const NAMES = Object.keys(CONTRACTS) as ContractName[];
const base = z.enum(NAMES, { error: `Expected one of the contracts ${NAMES.join(", ")}` });

/** A contract with its durations worked out. */
export interface TimedContract extends Contract {
  ms: { ttl: number; lease: number; wait: number; jobKeep: number; jobTtl: number };
}

export const contractSchema = z
  .preprocess((value) => (isString(value) ? { extends: value } : value), changes.extend({ extends: base }))
  .transform(({ extends: name, ...rest }): TimedContract => {
    const contract = extend(CONTRACTS[name], rest);
    const ms = (text: Duration) => parseDuration(text) ?? 0;
    const { ttl, lease, wait, jobs } = contract;
    return {
      ...contract,
      ms: { ttl: ms(ttl), lease: ms(lease), wait: ms(wait), jobKeep: ms(jobs.keep), jobTtl: ms(jobs.ttl) },
    };
  });

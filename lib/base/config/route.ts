import { METHODS } from "node:http";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { z } from "zod";
import { amount, bodySize, callable, duration, either, isFunction, name, timeout } from "./fields.ts";
import { meterSchema } from "./meter.ts";
import type { RouteConfig } from "./types.ts";

type Callback<Name extends keyof RouteConfig> = Extract<RouteConfig[Name], (...args: never[]) => unknown>;

const validator = z.custom<StandardSchemaV1>(
  (value) => isFunction((value as StandardSchemaV1 | null)?.["~standard"]?.validate),
  "Expected a Standard Schema validator, such as a Zod schema",
);

const job = z
  .strictObject({
    type: name,
    estimate: duration.prefault("30s"),
    timeout: timeout.prefault("10m"),
    backoff: z.array(duration).max(100).prefault(["30s", "2m", "10m"]),
  })
  .transform((job) => ({ type: job.type, estimateMs: job.estimate, timeoutMs: job.timeout, backoffMs: job.backoff }));

const NOT_PUBLIC = ["pool", "scope", "price", "meter", "quota", "key", "once", "job", "recover"] as const;

export const routeSchema = z
  .strictObject({
    handler: callable<Callback<"handler">>(),
    pool: name,
    scope: z.string().regex(/^[a-z0-9][\w.:/-]{0,63}$/i, "Use up to 64 letters, digits and the marks _ . : / -"),
    price: either(isFunction, callable<Callback<"price">>(), amount),
    meter: meterSchema,
    quota: either(
      isFunction,
      callable<Callback<"quota">>(),
      z.record(name, z.int().min(0, "Only increases are reserved; the handler or the upstream reports a decrease")),
    ),
    key: z.enum(["required", "optional"]),
    retrySafe: z.boolean(),
    stream: z.boolean(),
    onHangUp: z.enum(["finish", "stop"]),
    timeout,
    maxBody: bodySize,
    maxValues: z.int().min(1),
    body: validator,
    query: validator,
    summary: z.string(),
    response: validator,
    responseStatus: z.int().min(200).max(299),
    example: z.json(),
    errors: z.record(z.string(), z.strictObject({ status: z.int().min(400).max(599), description: z.string() })),
    fingerprint: callable<Callback<"fingerprint">>(),
    once: callable<Callback<"once">>(),
    job,
    check: callable<Callback<"check">>(),
    recover: callable<Callback<"recover">>(),
    public: z.boolean(),
  })
  .partial()
  .superRefine((route, ctx) => {
    const refuse = (option: string, message: string) => ctx.addIssue({ code: "custom", path: [option], message });
    for (const option of NOT_PUBLIC) {
      if (route.public && route[option]) refuse(option, `A public route has no customer, so it cannot have ${option}`);
    }
    if (route.meter && route.price !== undefined) refuse("meter", "A route cannot have both price and meter");
    if (route.job && route.stream) refuse("stream", "A job's result is stored whole, so it cannot have stream");
    if (route.job && route.recover) refuse("recover", "A job's key is never held, so it cannot have recover");
    if (route.job && route.once) refuse("once", "A route cannot have both once and job");
    if (route.job?.backoffMs?.length && !(route.retrySafe ?? route.meter?.readerName)) {
      refuse("job", "Failed attempts run again, so a job needs retrySafe: true, or backoff: [] for a single attempt");
    }
  });

export type RouteOptions = z.output<typeof routeSchema> & {
  /** For the `jobs` builtin, which has no scope: the API key that started the job that the path names. */
  startedBy?(customerId: string, params: Record<string, string>): Promise<string | null | undefined>;
};

export interface Route extends Omit<RouteOptions, "timeout" | "maxBody"> {
  /** `POST /v1/orders/:id`, as the log and statements show it. */
  name: string;
  /** Or `ALL`. */
  method: string;
  path: string;
  timeoutMs: number;
  maxBodyBytes: number;
  maxValues: number;
  /** Whether any of the user's code sees the body, or it is only compared and passed on. */
  readsBody: boolean;
  /** One of the ready-made routes. */
  builtin?: true;
}

const SEGMENT = String.raw`(:\w+(:[\w.-]+)?|[^\s/:*?#][^\s/*?#]*)`;
const ROUTE_NAME = new RegExp(`^(ALL|${METHODS.join("|")}) (?=/)(/${SEGMENT})*(/\\*?)?$`);

export const isRouteName = (text: string) => ROUTE_NAME.test(text);
export const tidyRouteName = (text: string) =>
  text.trim().replace(/^(\w+)\s+/, (_, method: string) => `${method.toUpperCase()} `);

export function resolveRoute(
  name: string,
  { timeout, maxBody, ...options }: RouteOptions,
  defaults: Pick<Route, "timeoutMs" | "maxBodyBytes" | "maxValues">,
): Route {
  const [method = "", path = ""] = name.split(" ");
  const { handler, body, check, recover, once, fingerprint, price, quota, meter } = options;
  const rules = [handler, check, recover, once, fingerprint, price, quota, meter?.rates, meter?.estimate, meter?.label];
  return {
    // Asking a model again does no harm, and nobody wants the rest of an answer that they stopped.
    ...(meter?.readerName && { retrySafe: true, onHangUp: "stop" }),
    ...options,
    name,
    method,
    path,
    timeoutMs: timeout ?? defaults.timeoutMs,
    maxBodyBytes: maxBody ?? defaults.maxBodyBytes,
    maxValues: options.maxValues ?? defaults.maxValues,
    readsBody: body !== undefined || Boolean(meter?.readerName) || rules.some(isFunction),
  };
}

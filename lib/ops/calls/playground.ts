import { z } from "zod";
import { OUTCOMES } from "../../../db/vocabulary.ts";
import { exampleBody } from "../../base/config/example.ts";
import { text } from "../../base/fields.ts";
import { isPage, isUnder, OPS_PATH, parseTarget } from "../../base/http/paths.ts";
import { maskTarget } from "../../base/util/mask.ts";
import { newCustomer, TRIAL } from "../../domain/customers/customers.ts";
import { apiAt } from "../../gateway/call.ts";
import type { HostedApi } from "../../runtime/runtime.ts";
import { defineCall } from "../call.ts";
import { findApi, findCustomer } from "../find.ts";
import { invalid } from "../input.ts";
import { sendAs } from "../playground.ts";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] as const;
const headerValue = z
  .string()
  .max(1000)
  .regex(/^\P{Cc}*$/u, "Must be one line of text");

const answerSchema = z.object({
  request_id: z.string(),
  operation_id: z.string().nullable(),
  outcome: z.enum(OUTCOMES),
  charged: z.int(),
  duration_ms: z.int(),
  status: z.int(),
  headers: z.record(z.string(), z.string()),
  body: z.string().describe("As UTF-8."),
  body_cut: z.boolean().describe("It went on past 64 KiB or 30 seconds, or broke off."),
});

/** Encodes what a request line cannot carry, as a browser would. */
const encodePath = (path: string) => path.replace(/[^!-~]+/g, encodeURIComponent).replace(/^\/?/, "/");

/** A `poll_url` or a link that is pasted has the mount already, and perhaps the origin too. */
function targetOf({ mount, routes }: HostedApi, typed: string): string {
  const path = encodePath(typed.replace(/^https?:\/\/[^/]*/i, ""));
  const hasMount = isUnder(parseTarget(path).path, mount) && !routes.some((route) => isUnder(route.path, mount));
  return hasMount ? path : mount + path;
}

export const playgroundCalls = [
  defineCall("GET /playground", {
    role: "operator",
    summary: "An API's routes, with example bodies, and its trial customer",
    input: z.strictObject({ api: text.optional() }),
    output: z.object({
      mount: z.string(),
      customer_id: z.string().nullable().describe("Null until the first request makes the trial customer."),
      own_credentials: z.boolean().describe("The API has `authenticate`, so its backend may expect a credential."),
      routes: z.array(
        z.object({
          method: z.string(),
          path: z.string(),
          summary: z.string().nullable(),
          example: z.unknown().optional(),
        }),
      ),
    }),
    async handler({ runtime, input }) {
      const api = findApi(runtime, input.api);
      const [trial] = await runtime.store.report.listCustomers({ api: api.name, trial: true, limit: 1 });
      return {
        mount: api.mount,
        customer_id: trial?.id ?? null,
        own_credentials: api.identify !== null,
        routes: api.routes.map((route) => {
          const { method, path, summary = null } = route;
          return { method, path, summary, example: exampleBody(route) };
        }),
      };
    },
  }),

  defineCall("POST /playground", {
    role: "operator",
    summary: "Send a real request through the gateway as the API's trial customer",
    action: "playground.send",
    input: z.strictObject({
      api: text.optional(),
      method: z.string().trim().toUpperCase().pipe(z.enum(METHODS)),
      path: z.string().trim().max(2000).describe("With its query. The API's mount may be left out."),
      key: headerValue.trim().optional().describe("The request's idempotency key."),
      body: z.string().optional(),
      content_type: headerValue.regex(/^[ -~]+$/, "Expected a media type").default("application/json"),
      copies: z.int().min(1).max(10).default(1).describe("How many to send at once."),
    }),
    output: z.object({
      customer_id: z.string(),
      answers: z.array(answerSchema).describe("Empty in a replay of this ops call, which sends nothing."),
    }),
    async handler({ runtime, incoming, now, commit, input: { method, key, body, copies, ...input } }) {
      const api = findApi(runtime, input.api);
      const target = targetOf(api, input.path);
      const { path } = parseTarget(target);
      const { config, settings } = runtime;
      if (apiAt(config, path) !== api || isUnder(path, OPS_PATH) || isPage(path, config, !settings.separateAdmin)) {
        throw invalid("path", `It leads out of the API ${api.name}`);
      }

      const sent = { method, target: maskTarget(target), copies };
      const order = { fresh: newCustomer(api, TRIAL, now), sent };
      const { customer_id, first } = await commit("beginTrialCall", order, { first: true });
      if (!first) return { customer_id, answers: [] };

      const customer = await findCustomer(runtime, customer_id);
      const caller = await runtime.directory.callerFor(api, customer, { apiKeyId: null, user: null });
      const request = { method, target, key, body, contentType: input.content_type };
      const sending = Array.from({ length: copies }, () => sendAs(runtime, caller, request, incoming));
      return { customer_id, answers: await Promise.all(sending) };
    },
  }),
];

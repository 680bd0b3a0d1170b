import { z } from "zod";
import { amount, flag, text } from "../../base/fields.ts";
import { newCustomer } from "../../domain/customers/customers.ts";
import { customerDocument, customerSchema, plansOf, poolOverride } from "../../domain/customers/document.ts";
import { noSuch } from "../../domain/operators/changes/names.ts";
import { defineCall } from "../call.ts";
import { findApi, findCustomer } from "../find.ts";
import { invalid } from "../input.ts";
import { listInput, pageOf, paginate } from "../list.ts";

const MAX_METADATA_BYTES = 4096;

const details = {
  external_id: z.union([text, z.int().transform(String)], "Expected text of 1 to 255 characters").nullish(),
  email: text.regex(z.regexes.unicodeEmail, "Expected an email address").nullish(),
  metadata: z
    .record(z.string(), z.json(), "Expected an object")
    .refine(
      (value) => Buffer.byteLength(JSON.stringify(value)) <= MAX_METADATA_BYTES,
      `Must be at most ${MAX_METADATA_BYTES} bytes as JSON`,
    )
    .nullish()
    .describe("Any JSON object, for your own use. A change replaces all of it."),
};

export const customerCalls = [
  defineCall("POST /customers", {
    role: "operator",
    summary: "Create a customer",
    action: "customer.create",
    status: 201,
    input: z.strictObject({
      api: text.optional().describe("Required if there are several."),
      name: text,
      plan: text.optional().describe("By default the API's first."),
      ...details,
    }),
    output: customerSchema,
    handler({ runtime, input: { name, plan, email, metadata, ...input }, now, commit }) {
      const api = findApi(runtime, input.api);
      if (plan && !Object.hasOwn(api.plans, plan)) throw invalid("plan", noSuch("plan", plan, api.plans));
      const customer = newCustomer(api, { name, plan, email, metadata, externalId: input.external_id }, now);
      return commit("createCustomer", { customer, apis: plansOf([api]) });
    },
  }),

  defineCall("GET /customers", {
    role: "viewer",
    summary: "List customers",
    input: listInput({
      api: text,
      plan: text,
      external_id: text,
      disabled: flag,
      trial: flag,
      q: text.describe("An ID, or part of a name, an email address or an external ID."),
    }),
    output: pageOf(customerSchema),
    async handler(context) {
      const { runtime, input, now } = context;
      const { api, plan, disabled, trial, external_id: externalId, q: text } = input;
      const edits = await runtime.directory.planEdits();
      return paginate(
        context,
        (page) => runtime.store.report.listCustomers({ api, plan, disabled, trial, externalId, text, ...page }),
        (customer) => customerDocument(customer, runtime.config.apis, edits, now),
      );
    },
  }),

  defineCall("GET /customers/:id", {
    role: "viewer",
    summary: "Get a customer, with its balance and the limits in force",
    output: customerSchema,
    async handler({ runtime, params, now }) {
      const customer = await findCustomer(runtime, params.id);
      return customerDocument(customer, runtime.config.apis, await runtime.directory.planEdits(), now);
    },
  }),

  defineCall("PATCH /customers/:id", {
    role: "operator",
    summary: "Change a customer's details, plan, standing or own limits",
    action: "customer.update",
    input: z
      .strictObject({
        name: text,
        plan: text,
        ...details,
        disabled: z.boolean(),
        spend_limit: amount.nullable().describe("For each UTC month. Null goes back to the plan's."),
        pools: z.record(z.string(), poolOverride.nullable()).describe("Null goes back to the plan's limit."),
        quotas: z
          .record(
            z.string(),
            z.strictObject({ limit: amount.nullable(), active: amount, peak: amount }).partial().nullable(),
          )
          .describe(
            "A null `limit` goes back to the plan's. `active` corrects the count, and `peak` this month's peak.",
          ),
      })
      .partial(),
    output: customerSchema,
    handler: ({ runtime, params, input, now, commit }) =>
      commit("updateCustomer", { id: params.id, patch: input, apis: plansOf(runtime.config.apis), now }),
  }),
];

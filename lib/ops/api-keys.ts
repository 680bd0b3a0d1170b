/** What operators and customers do with API keys in the same way. */

import { z } from "zod";
import type { Customer } from "../../db/tables/index.ts";
import { flag, shownOnce, text, time } from "../base/fields.ts";
import { DAY, SECOND } from "../base/util/time.ts";
import { type ApiKeyTerms, apiKeyDocument, apiKeySchema, scopesOf } from "../domain/customers/api-keys.ts";
import { newApiKey } from "../domain/customers/customers.ts";
import { noSuch } from "../domain/operators/changes/names.ts";
import type { BaseContext } from "./declare.ts";
import { invalid } from "./input.ts";
import { listInput, paginate } from "./list.ts";
import { catchUpLog } from "./scan.ts";

type Context<Input extends z.ZodType> = Omit<BaseContext<string, z.output<Input>>, "params"> & { params: object };

export const termsInput = z.strictObject({
  name: text.nullish().describe("To tell it from the customer's other API keys."),
  expires_at: time.nullish().describe("With null, it never expires."),
  scopes: z.array(text).max(200).nullish().describe("With null, it may do everything."),
});

export const rollInput = z.strictObject({
  overlap_seconds: z
    .int()
    .min(0)
    .max((90 * DAY) / SECOND)
    .default(DAY / SECOND)
    .describe("How long the old secret goes on working."),
});

export const apiKeysInput = listInput({ active: flag.describe("Whether it is neither expired nor revoked.") });

export const createdApiKeySchema = apiKeySchema.extend({ secret: shownOnce });

/** The terms that the input gives, checked against the API. Those that it leaves out are undefined. */
export function readTerms({ runtime, input, now }: Context<typeof termsInput>, apiName: string): Partial<ApiKeyTerms> {
  const { name, expires_at: expiresAt, scopes } = input;
  if (typeof expiresAt === "number" && expiresAt <= now) throw invalid("expires_at", "Must be in the future");
  const api = runtime.config.apis.find(({ name }) => name === apiName) ?? runtime.config.nowhere;
  const known = Object.fromEntries(scopesOf(api).map((scope) => [scope.name, scope]));
  const stray = scopes?.find((scope) => !Object.hasOwn(known, scope));
  if (stray !== undefined) throw invalid("scopes", noSuch("scope", stray, known));
  return { name, expiresAt, scopes: scopes && [...new Set(scopes)] };
}

export async function listApiKeys(context: Context<typeof apiKeysInput>, customerId: string) {
  const { runtime, input, now } = context;
  await catchUpLog(runtime, true);
  return paginate(
    context,
    (page) => runtime.store.scan.listApiKeys({ customerId, active: input.active, now, ...page }),
    (apiKey) => apiKeyDocument(apiKey, now),
  );
}

export function rollApiKey(
  { input, now, commit }: Context<typeof rollInput>,
  { id, owner, maxActive }: { id: string; owner: Pick<Customer, "id" | "api">; maxActive?: number },
) {
  const { row: successor, secret } = newApiKey(owner, now);
  return commit("rollApiKey", { id, successor, overlapMs: input.overlap_seconds * SECOND, maxActive }, { secret });
}

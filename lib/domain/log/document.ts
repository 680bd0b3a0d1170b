import { z } from "zod";
import { OUTCOMES } from "../../../db/vocabulary.ts";
import { timestamp } from "../../base/fields.ts";
import { iso } from "../../base/util/time.ts";
import type { KnownRequest } from "../explain/facts.ts";
import { type Costed, costDocument, costSchema } from "../pricing/document.ts";

export const owner = { customer_id: z.string().nullable(), customer_name: z.string().nullable() };

export interface Owned {
  customerId: string | null;
  customer?: { name: string };
}

export const ownerOf = ({ customerId, customer }: Owned) => ({
  customer_id: customerId,
  customer_name: customer?.name ?? null,
});

export const differenceSchema = z.object({
  path: z.string().describe("Such as `body.items.0.name`."),
  before: z.unknown().optional().describe("In the first request. Absent if that lacks the field."),
  after: z.unknown().optional().describe("In the later request. Absent if that lacks the field."),
});

export const requestSchema = z.object({
  id: z.string(),
  created_at: timestamp,
  api: z.string().nullable(),
  ...owner,
  api_key_id: z.string().nullable(),
  address: z.string().nullable(),
  method: z.string().nullable(),
  path: z.string().nullable().describe("With the mount and the query, whose secrets are masked."),
  route: z.string().nullable(),
  status: z.int().nullable().describe("Null, like the method and the path, for a request that has no row in the log."),
  outcome: z.enum(OUTCOMES),
  error_code: z.string().nullable().describe("As the standard contract spells it."),
  duration_ms: z
    .int()
    .nullable()
    .describe("For a call whose row is committed with its result: until that commit began."),
  pool: z.string().nullable(),
  key: z.string().nullable().describe("The idempotency key."),
  operation_id: z.string().nullable(),
  price: z.int().describe("What the route asks or its meter reserves, whether or not it was charged."),
  charged: z
    .int()
    .describe("By the ledger, so it shows a late answer and a finished job. A refund leaves it as it is."),
  refunded: z.int(),
  ...costSchema.shape,
});

export const requestDocument = (
  request: KnownRequest & Owned & { charged: number; refunded: number; costed?: Costed },
): z.output<typeof requestSchema> => ({
  id: request.id,
  created_at: iso(request.at),
  api: request.api,
  ...ownerOf(request),
  api_key_id: request.apiKeyId,
  address: request.address,
  method: request.method,
  path: request.target,
  route: request.route,
  status: request.status,
  outcome: request.outcome,
  error_code: request.error?.code ?? null,
  duration_ms: request.durationMs,
  pool: request.pool,
  key: request.key,
  operation_id: request.operationId,
  price: request.price,
  charged: request.charged,
  refunded: request.refunded,
  ...costDocument(request.costed),
});

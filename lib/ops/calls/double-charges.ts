import { z } from "zod";
import type { Charge } from "../../../db/queries/double-charges.ts";
import { SCATTERED_COST } from "../../../db/queries/scan.ts";
import { integer, text, timestamp } from "../../base/fields.ts";
import { iso, MINUTE } from "../../base/util/time.ts";
import { DOUBLE_CHARGE_REASONS } from "../../domain/billing/double-charges.ts";
import { owner, ownerOf } from "../../domain/log/document.ts";
import { costSchema } from "../../domain/pricing/document.ts";
import { defineCall } from "../call.ts";
import { listInput, timeRange } from "../list.ts";
import { paginateScan, scannedPageOf } from "../scan.ts";

const DEFAULT_WITHIN_MINUTES = 10;
const COMPARED_ENTRIES = 30_000;

const chargeSchema = z.object({
  id: z.string().describe("Of the ledger entry."),
  operation_id: z.string().nullable(),
  request_id: z.string().nullable(),
  key: z.string().nullable(),
  charged: z.int(),
  refunded: z.int(),
  cost: costSchema.shape.cost,
  created_at: timestamp,
});

const chargeDocument = (charge: Charge & { refunded: number }) => ({
  id: charge.id,
  operation_id: charge.operationId,
  request_id: charge.requestId,
  key: charge.key,
  charged: -charge.amount,
  refunded: charge.refunded,
  cost: charge.cost,
  created_at: iso(charge.createdAt),
});

export const doubleChargeCalls = [
  defineCall("GET /double-charges", {
    role: "viewer",
    summary: "List charges that repeat an earlier charge for the same request",
    input: listInput({
      customer: text,
      within_minutes: integer()
        .min(1)
        .max(1440)
        .describe(
          `How close two charges under different keys, or none, must be. ${DEFAULT_WITHIN_MINUTES} by default.`,
        ),
      ...timeRange,
    }),
    output: scannedPageOf(
      chargeSchema.extend({
        api: z.string().nullable(),
        ...owner,
        route: z.string().nullable(),
        reason: z.enum(DOUBLE_CHARGE_REASONS).describe("`same_key`: the key had expired, or been purged."),
        previous: chargeSchema,
      }),
    ),
    handler(context) {
      const { runtime, input } = context;
      const withinMs = (input.within_minutes ?? DEFAULT_WITHIN_MINUTES) * MINUTE;
      const keyTtlMs = Math.min(...runtime.config.apis.flatMap(({ contract: { ms } }) => [ms.ttl, ms.jobTtl]));
      const compared = input.customer === undefined ? COMPARED_ENTRIES : COMPARED_ENTRIES / SCATTERED_COST;
      const search = { customer: input.customer, withinMs, keyTtlMs, compared };
      return paginateScan(
        context,
        "led",
        (scan) => runtime.store.report.listDoubleCharges({ ...scan, ...search }),
        (double) => ({
          ...chargeDocument(double),
          api: double.customer?.api ?? null,
          ...ownerOf(double),
          route: double.route,
          reason: double.reason,
          previous: chargeDocument(double.previous),
        }),
      );
    },
  }),
];

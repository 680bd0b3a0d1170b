// What Oncegate and every peer are asked to do, defined once.
import { z } from "zod";

/** High enough that every call is counted and none is refused. */
export const CALLS_PER_MINUTE = 1_000_000_000;
export const JOB_CONCURRENCY = 64;
export const PEER_API_KEY = "bench_0123456789abcdefghijklmnopqrstuvwxyz0123";

const item = z.object({ sku: z.string().min(1), quantity: z.number().int().positive() });

export const orderSchema = z.object({
  reference: z.string().min(1).max(64),
  email: z.email(),
  currency: z.enum(["EUR", "USD"]),
  items: z.array(item).min(1),
  note: z.string().max(500).optional(),
});

/** 200 bytes as JSON. */
export const ORDER = {
  reference: "PO-2030-000123",
  email: "buyer@example.com",
  currency: "EUR",
  items: [
    { sku: "BOLT-M8", quantity: 12 },
    { sku: "NUT-M8", quantity: 24 },
  ],
  note: "Leave it at the second gate, by the depot.",
};

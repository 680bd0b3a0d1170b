import { z } from "zod";
import type { BulkFilter, BulkTarget } from "../../../db/queries/idempotency-keys.ts";
import type { Scan } from "../../../db/queries/scan.ts";
import { text } from "../../base/fields.ts";
import { iso } from "../../base/util/time.ts";
import { MIB } from "../../base/util/units.ts";
import type { BulkAction } from "../../domain/operators/changes/idempotency-keys.ts";
import { type CallContext, defineCall } from "../call.ts";
import { idRange } from "../list.ts";
import { REACH } from "../scan.ts";
import { keyFilters } from "./idempotency-keys.ts";

/** One command's share, after which traffic's commands get their turn. It reads the stored answers, hence the bytes. */
const BATCH = { keys: 250, bytes: 16 * MIB };
const KEYS_PER_READ = 5000;

const bulkInput = z.strictObject({
  filter: z
    .strictObject({ ...keyFilters, ids: z.array(text).min(1).max(1000).describe("Only these operations.") })
    .partial()
    .refine((filter) => Object.keys(filter).length > 0, "Give at least one filter, such as api, customer or since"),
  dry_run: z.boolean().default(false).describe("Only counts."),
});

const bulkOutput = z.object({ count: z.int(), dry_run: z.boolean() });

export const bulkKeyCalls = [
  defineCall("POST /idempotency-keys/purge", {
    role: "operator",
    summary:
      "Purge the idempotency keys that match a filter, sparing what is running, held, an unfinished job or `once`",
    action: "idempotency_key.bulk_purge",
    input: bulkInput,
    output: bulkOutput,
    handler: (context) => inBulk(context, "purge", { ...context.input.filter, purgeable: true }),
  }),

  defineCall("POST /idempotency-keys/resolve", {
    role: "operator",
    summary: "Let the held idempotency keys that match a filter run again",
    action: "idempotency_key.bulk_resolve",
    input: bulkInput.extend({
      state: z.literal("retryable", 'Only "retryable": each completed key needs its own answer'),
    }),
    output: bulkOutput,
    handler(context) {
      const { state = "held", ...filter } = context.input.filter;
      if (state !== "held") return { count: 0, dry_run: context.input.dry_run };
      return inBulk(context, "resolve", { ...filter, state, purgeable: false });
    },
  }),
];

type Context = Omit<CallContext<string, z.output<typeof bulkInput>>, "params">;

/** Each batch commits with its own audit row, and the last one with the call's idempotency key too. */
async function inBulk(context: Context, action: BulkAction, filter: BulkFilter) {
  const { runtime, input, step, commit, recall } = context;
  if (input.dry_run) {
    let count = 0;
    for await (const targets of batches(context, filter)) count += targets.length;
    return { count, dry_run: true };
  }
  const earlier = await recall("changeKeys");
  if (earlier) return earlier;

  // The audit log gets the keys that were changed, in place of those that were asked for.
  const { since, until, ids, ...exact } = input.filter;
  const given = { ...exact, since: since && iso(since), until: until && iso(until) };
  let count = 0;
  const order = (targets: BulkTarget[]) => ({ action, filter, given, targets, count, now: runtime.clock.now() });
  let waiting: BulkTarget[] = [];
  for await (const targets of batches(context, filter)) {
    if (waiting.length > 0) ({ count } = await step("changeKeys", order(waiting)));
    waiting = targets;
  }
  return commit("changeKeys", order(waiting));
}

/** It walks back from the newest, so keys that arrive meanwhile are left alone, and it comes to an end. */
async function* batches({ runtime, input, now }: Context, filter: BulkFilter): AsyncGenerator<BulkTarget[]> {
  const { from, to } = idRange("op", input.filter);
  let before = to;
  do {
    const scan: Scan = { from, before, limit: KEYS_PER_READ, reach: REACH.op };
    const { rows, stoppedAt } = await runtime.store.report.findBulkTargets({ filter, scan, now });
    before = rows.length === KEYS_PER_READ ? rows.at(-1)?.id : (stoppedAt ?? undefined);
    while (rows.length > 0) yield rows.splice(0, batchLength(rows));
  } while (before !== undefined);
}

function batchLength(targets: BulkTarget[]): number {
  let bytes = 0;
  const full = targets.findIndex(({ answerBytes }, i) => {
    bytes += answerBytes;
    return i === BATCH.keys || (i > 0 && bytes > BATCH.bytes);
  });
  return full < 0 ? targets.length : full;
}

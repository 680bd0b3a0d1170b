import { recheckBodies } from "../../../../db/queries/bodies.ts";
import {
  type BulkFilter,
  type BulkTarget,
  confirmBulkTargets,
  operationSummary,
} from "../../../../db/queries/idempotency-keys.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Operation } from "../../../../db/tables/index.ts";
import { groupBy } from "../../../base/util/group.ts";
import { catchUp } from "../../billing/catch-up.ts";
import { sentences, when } from "../../explain/words.ts";
import { keyDocument } from "../../operations/document.ts";
import { purge, type Resolution, resolve } from "../../operations/intervene.ts";
import { isBound } from "../../operations/states.ts";
import { lockOperation } from "../../operations/transitions.ts";
import { changed, refused } from "./change.ts";
import { notBound } from "./names.ts";

async function lockIfBound(q: Queries, operationId: string, now: number) {
  // The operation names the customer whose lock it must then be read under.
  const seen = await operationSummary(q, operationId);
  const locked = seen && (await lockOperation(q, { customerId: seen.customerId, operationId }));
  return locked && isBound(locked.operation, now) ? locked : undefined;
}

const audited = ({ customerId, route, key, state }: Operation) => ({ customer_id: customerId, route, key, state });

export async function purgeKey(q: Queries, { id, now }: { id: string; now: number }) {
  const locked = await lockIfBound(q, id, now);
  if (!locked) return refused("not_found", notBound(id));
  const { operation } = locked;
  if (!purge(q, locked, now)) return refused("invalid_state", whyNotPurged(operation));
  await recheckBodies(q, [id], now);
  return changed({ id, purged: true as const }, { target: id, before: audited(operation), after: { purged: true } });
}

function whyNotPurged({ jobId, state }: Operation): string {
  if (jobId !== null) return `Its job, ${jobId}, is unfinished. Cancel it, or wait for it to end.`;
  return state === "held" ? "It is held. Resolve it first." : "It is still running. Wait for it to end.";
}

export async function resolveKey(q: Queries, args: { id: string; resolution: Resolution; now: number }) {
  const { id, resolution, now } = args;
  const locked = await lockIfBound(q, id, now);
  if (!locked) return refused("not_found", notBound(id));
  const { operation, customer } = locked;
  catchUp(q, customer, now);
  const spentBefore = customer.spent;
  if (!(await resolve(q, locked, resolution, now))) {
    const { resolvedAt, state } = operation;
    const already = resolvedAt !== null && `It was resolved already, ${when(resolvedAt)}.`;
    return refused("invalid_state", sentences(already, `Only a held key can be resolved, and this one is ${state}.`));
  }
  const charged = customer.spent - spentBefore;
  return changed(keyDocument({ ...operation, customer }), {
    target: id,
    before: { ...audited(operation), state: "held" },
    after: { ...audited(operation), status: operation.status, charged },
  });
}

export type BulkAction = "purge" | "resolve";

export interface Batch {
  action: BulkAction;
  filter: BulkFilter;
  /** The filter as the operator gave it, for the audit log. */
  given: object;
  targets: BulkTarget[];
  /** How many the earlier batches changed. */
  count: number;
  now: number;
}

export async function changeKeys(q: Queries, { action, filter, given, targets, count: earlier, now }: Batch) {
  await q.customers.load(targets.map(({ customerId }) => [customerId]));
  // Asked again under the locks: a key that was `retryable` a moment ago may since have run and been charged.
  const ids = targets.map(({ id }) => id);
  const confirmed = await confirmBulkTargets(q, filter, ids, now);
  await q.operations.load(confirmed.map(({ id }) => [id]));

  const keys: { id: string; key: string | null; customerId: string }[] = [];
  for (const { id: operationId, customerId } of confirmed) {
    const locked = await lockOperation(q, { customerId, operationId });
    if (!locked) continue;
    const done = action === "purge" ? purge(q, locked, now) : await resolve(q, locked, { state: "retryable" }, now);
    if (done) keys.push({ id: operationId, key: locked.operation.key, customerId });
  }
  await recheckBodies(q, ids, now);
  const [effect = { target: filter.customer ?? "idempotency_keys", after: { filter: given, count: 0 } }, ...others] = [
    ...groupBy(keys, ({ customerId }) => customerId),
  ].map(([target, own]) => ({
    target,
    after: { filter: given, count: own.length, keys: own.map(({ id, key }) => ({ id, key })) },
  }));
  return changed({ count: earlier + keys.length, dry_run: false }, { ...effect, others });
}

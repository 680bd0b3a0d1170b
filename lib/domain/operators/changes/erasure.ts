import { openOperation, saveErasure } from "../../../../db/queries/erasure.ts";
import type { Queries } from "../../../../db/session.ts";
import { iso } from "../../../base/util/time.ts";
import { retireExternalId } from "../../customers/retired.ts";
import { erasedFields } from "../../erasure/passes.ts";
import { RULES } from "../../erasure/rules.ts";
import { changed, missing, refused } from "./change.ts";

/** Erases the customer's own row, and commits to erasing the rest. Asking again changes nothing. */
export async function eraseCustomer(
  q: Queries,
  { id, lastRoundAt, now }: { id: string; lastRoundAt: number; now: number },
) {
  const customer = await q.customers.get(id);
  if (!customer) return missing("customer", id);
  const result = { id, erased_at: iso(customer.erasedAt ?? now) };
  if (customer.erasedAt !== null) return changed(result, null);
  if (!customer.disabled) return refused("invalid_state", "Disable this customer first. Only then can it be erased.");
  const open = await openOperation(q, id);
  if (open) {
    const remedy = open.state === "held" ? "Resolve it" : open.state === "queued" ? "Cancel it" : "Wait for it to end";
    return refused("invalid_state", `${open.id} is still ${open.state}. ${remedy}, and then erase the customer.`);
  }

  if (customer.externalId !== null) await retireExternalId(q, customer.api, customer.externalId);
  q.customers.update(customer, { ...erasedFields(RULES.customers.fields, customer), endpointCount: 0, erasedAt: now });
  await saveErasure(q, { customerId: id, pass: 0, after: "", removed: true, dueAt: now, lastRoundAt });
  return changed(result, { target: id, after: { erased: true }, affectsCallers: { customerId: id } });
}

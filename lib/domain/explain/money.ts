import { formatAmount } from "../../base/util/amounts.ts";
import { isBound, isUnfinished } from "../operations/states.ts";
import type { Facts } from "./facts.ts";
import { sentences, when } from "./words.ts";

/** Whether this request was charged, by the ledger; and if not, whether its operation was, or may yet be. */
export function moneyInWords({ request, operation, charge, refund, unit, now }: Facts, nothingRan: boolean): string {
  const refunded = refund && `That was refunded ${when(refund.createdAt)}.`;
  const amount = charge && formatAmount(-charge.amount, unit);
  if (charge?.requestId === request.id) return sentences(`It was charged ${amount}.`, refunded);

  const notThis = nothingRan ? "Nothing ran and nothing was charged." : "Nothing was charged.";
  // The operation of a conflict is another request's business.
  if (request.outcome === "conflict") return notThis;
  if (charge) {
    const once = `This request was not charged: the operation was charged ${amount} once, on request ${charge.requestId}.`;
    return sentences(once, refunded);
  }
  // A hold that has expired keeps its reservation until the sweeper comes, but can no longer be charged.
  if (!operation?.reserved || !(isUnfinished(operation) || isBound(operation, now))) return notThis;
  const reserved = formatAmount(operation.reserved, unit);
  return `Nothing has been charged yet. The price, ${reserved}, is reserved, and is charged only if the work succeeds.`;
}

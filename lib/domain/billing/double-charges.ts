import {
  type Charge,
  chargesIn,
  lastChargesSharing,
  type Stretch,
  startOfNewest,
} from "../../../db/queries/double-charges.ts";
import type { Found } from "../../../db/queries/scan.ts";
import type { Queries } from "../../../db/session.ts";
import { idBoundary } from "../../base/util/ids.ts";

/** `same_key`: the key had expired, or been purged. */
export const DOUBLE_CHARGE_REASONS = ["different_keys", "no_key", "same_key"] as const;

export interface DoubleCharge {
  reason: (typeof DOUBLE_CHARGE_REASONS)[number];
  charge: Charge;
  previous: Charge;
}

export interface DoubleChargeSearch extends Stretch {
  /** How close two charges under different keys, or none, must be. */
  withinMs: number;
  /** The shortest life of an idempotency key, on any API. */
  keyTtlMs: number;
  /** How many ledger entries to check. */
  reach: number;
  /** How many earlier ones to compare them with, in each of two places. */
  compared: number;
}

/**
 * The charges in the newest part of a stretch that repeat an earlier charge, newest first. An index by fingerprint
 * would slow every call, so earlier charges are sought only where they can be: in the minutes before, and one key's
 * lifetime before.
 */
export async function findDoubleCharges(q: Queries, search: DoubleChargeSearch): Promise<Found<DoubleCharge>> {
  const { customer, before, withinMs, keyTtlMs, reach, compared } = search;
  const edge = await startOfNewest(q, search, reach);
  const checked = { customer, from: edge ?? search.from, before };
  const charges = await chargesIn(q, checked);
  const [newest, oldest] = [charges[0], charges.at(-1)];
  const stoppedAt = edge ?? null;
  if (!newest || !oldest) return { rows: [], stoppedAt };

  async function earlier(shared: "fingerprint" | "key", stretch: Stretch) {
    const from = (await startOfNewest(q, stretch, compared)) ?? stretch.from;
    return lastChargesSharing(q, shared, { ...stretch, from }, checked);
  }
  // A key's life starts before its charge is made, by as long as the work took.
  const expired = idBoundary("led", newest.createdAt - keyTtlMs + withinMs);
  const candidates = [
    ...(await earlier("key", { customer, before: [expired, oldest.id].sort()[0] })),
    ...(await earlier("fingerprint", {
      customer,
      from: idBoundary("led", oldest.createdAt - withinMs),
      before: oldest.id,
    })),
  ].sort((a, b) => (a.id < b.id ? -1 : 1));

  const rows = pairUp([...candidates, ...charges.toReversed()], withinMs).filter(
    ({ charge }) => charge.id >= oldest.id,
  );
  return { rows: rows.reverse(), stoppedAt };
}

/** Takes charges oldest first. */
function pairUp(charges: Charge[], withinMs: number): DoubleCharge[] {
  const last = new Map<string, Charge>();
  const doubles: DoubleCharge[] = [];
  for (const charge of charges) {
    const request = `${charge.customerId} ${charge.fingerprint}`;
    const underKey = `${request} ${charge.key}`;
    const sameKey = charge.key === null ? undefined : last.get(underKey);
    const previous = last.get(request);
    if (sameKey) doubles.push({ reason: "same_key", charge, previous: sameKey });
    else if (previous && charge.createdAt - previous.createdAt <= withinMs) {
      doubles.push({
        reason: charge.key === null || previous.key === null ? "no_key" : "different_keys",
        charge,
        previous,
      });
    }
    last.set(request, charge);
    if (charge.key !== null) last.set(underKey, charge);
  }
  return doubles;
}

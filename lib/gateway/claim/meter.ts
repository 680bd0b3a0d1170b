import type { MeterTerms } from "../../../db/tables/metering.ts";
import type { Meter } from "../../base/config/meter.ts";
import type { Advice } from "../../base/meter/types.ts";
import type { Caller } from "../../domain/customers/caller.ts";
import { meterTerms, reservationFor } from "../../domain/pricing/meter-terms.ts";
import { meteredRequest, startMetering } from "../run/metered.ts";
import type { CallWork } from "../work.ts";
import { PoolTakes } from "./pools.ts";

/**
 * Works out a metered call's terms. If it has none, as when its model has lost its price, the refusal is kept for
 * `admitMetered`, because the call may yet turn out to be a replay.
 */
export function termsFor(work: CallWork, meter: Meter): MeterTerms | undefined {
  try {
    return startMetering(work, meterTerms(meter, work.ctx, meteredRequest(work)));
  } catch (error) {
    work.unquoted = { error };
    return undefined;
  }
}

/** Whether `admitMetered` has anything to do. */
export const needsAdmitting = ({ unquoted, metered, call }: CallWork) =>
  unquoted !== null || (metered !== null && call.takes === null && (call.caller as Caller).countingPools.length > 0);

/** For new work only: throws unless the call has a price, and room for its estimate in its pools. */
export async function admitMetered({ runtime, call, unquoted, metered }: CallWork): Promise<void> {
  if (unquoted) throw unquoted.error;
  if (!metered) return;
  call.takes = new PoolTakes(metered);
  await call.takes.take(runtime, call, (call.caller as Caller).countingPools);
}

/** How a call that cannot be paid for could ask for less. */
export function adviceOnCredit(work: CallWork, available: number): Advice | undefined {
  const { terms, reader } = work.metered ?? {};
  // The reader knows only how its own estimate follows from the request.
  if (!terms || work.route.meter?.estimate) return undefined;
  return reader?.advise?.(meteredRequest(work), terms.estimate, (less) => reservationFor(terms, less) <= available);
}

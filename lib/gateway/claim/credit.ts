import type { ErrorCode } from "../../base/contracts/errors.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { formatAmount, MAX_AMOUNT } from "../../base/util/amounts.ts";
import type { CreditShortfall } from "../../domain/billing/reservations.ts";
import type { CallWork } from "../work.ts";
import { adviceOnCredit } from "./meter.ts";

/** The error for a call whose price could not be reserved. Its message is in the API's unit, its detail in whole units. */
export function creditProblem(shortfall: CreditShortfall, work: CallWork): Problem {
  const { price } = shortfall;
  const inUnit = (amount: number) => formatAmount(Math.max(0, amount), work.call.api.unit);
  const message = (reason: string) =>
    `This call ${work.metered ? "is estimated at" : "costs"} ${inUnit(price)}, and ${reason}. Nothing ran.`;
  const refusal = (kind: ErrorCode, reason: string, available: number, detail: Record<string, unknown>) => {
    const advice = adviceOnCredit(work, available);
    const advised = advice ? `${message(reason)} ${advice.message}` : message(reason);
    return new Problem(kind, advised, { detail: { price, ...detail, ...advice?.detail } });
  };

  if (shortfall.reason === "price_too_high") {
    const tooHigh = `This call would cost more than ${inUnit(MAX_AMOUNT)}, the most that one call may. Nothing ran.`;
    const detail = { max_price: MAX_AMOUNT };
    return new Problem("validation_error", tooHigh, { detail });
  }
  if (shortfall.reason === "insufficient_credits") {
    const { available } = shortfall;
    return refusal(shortfall.reason, `the account has ${inUnit(available)} available`, available, { available });
  }
  const { limit, spent, reserved } = shortfall;
  const left = `the account has ${inUnit(limit - spent - reserved)} left of its monthly spend limit of ${inUnit(limit)}`;
  return refusal(shortfall.reason, left, limit - spent - reserved, { spend_limit: limit, spent, reserved });
}

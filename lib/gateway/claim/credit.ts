import { Problem } from "../../base/contracts/problem.ts";
import { formatAmount, MAX_AMOUNT, type Unit } from "../../base/util/amounts.ts";
import type { CreditShortfall } from "../../domain/billing/reservations.ts";

/** The error for a call whose price could not be reserved. Its message is in the API's unit, its detail in whole units. */
export function creditProblem(shortfall: CreditShortfall, unit: Unit): Problem {
  const { price } = shortfall;
  const inUnit = (amount: number) => formatAmount(Math.max(0, amount), unit);
  const message = (reason: string) => `This call costs ${inUnit(price)}, and ${reason}. Nothing ran.`;

  if (shortfall.reason === "price_too_high") {
    const tooHigh = `This call would cost more than ${inUnit(MAX_AMOUNT)}, the most that one call may. Nothing ran.`;
    const detail = { max_price: MAX_AMOUNT };
    return new Problem("validation_error", tooHigh, { detail });
  }
  if (shortfall.reason === "insufficient_credits") {
    const { available } = shortfall;
    const detail = { price, available };
    return new Problem(shortfall.reason, message(`the account has ${inUnit(available)} available`), { detail });
  }
  const { limit, spent, reserved } = shortfall;
  const left = `the account has ${inUnit(limit - spent - reserved)} left of its monthly spend limit of ${inUnit(limit)}`;
  return new Problem(shortfall.reason, message(left), { detail: { price, spend_limit: limit, spent, reserved } });
}

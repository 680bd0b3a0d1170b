import { fromScaled, sumDecimals, tenTo, toScaled } from "../../../db/decimals.ts";

export { sumDecimals };

/** An exact number as text, with no exponent and no trailing zeros: "0.00027". */
export type Decimal = string;

/** Where a quotient that never ends, such as a third, is cut. */
const RECURRING_PLACES = 18;
/** One that goes on past this is taken never to end. */
const MOST_PLACES = 60;

export const toDecimal = (value: number | string): Decimal =>
  Number.isSafeInteger(value) ? `${value}` : sumDecimals([value]);

/**
 * `quantity × rate ÷ per`. A result that never ends is rounded up in its last place, so that three thirds come to a
 * whole unit and don't stay just short of it.
 */
export function costOf(quantity: number, rate: number, per: number): Decimal {
  const [a, b, c] = [toScaled(quantity), toScaled(rate), toScaled(per)];
  const dividend = a.units * b.units * tenTo(c.places);
  const divisor = c.units * tenTo(a.places + b.places);
  for (const places of [RECURRING_PLACES, MOST_PLACES]) {
    const shifted = dividend * tenTo(places);
    if (shifted % divisor === 0n) return fromScaled(shifted / divisor, places);
  }
  return fromScaled((dividend * tenTo(RECURRING_PLACES)) / divisor + 1n, RECURRING_PLACES);
}

/** The whole units of an amount that is not negative, and what is left over. */
export function splitDecimal(amount: Decimal): { whole: number; fraction: Decimal } {
  const point = amount.indexOf(".");
  if (point < 0) return { whole: Number(amount), fraction: "0" };
  return { whole: Number(amount.slice(0, point)), fraction: `0${amount.slice(point)}` };
}

export function roundUp(amount: Decimal): number {
  const { whole, fraction } = splitDecimal(amount);
  return fraction === "0" ? whole : whole + 1;
}

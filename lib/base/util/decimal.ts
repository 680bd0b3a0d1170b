import Big from "big.js";

/** An exact number as text, with no exponent and no trailing zeros: "0.00027". */
export type Decimal = string;

/** A constructor of our own, since big.js keeps its settings on the constructor and users' code may change them. */
const Exact = Big();
Exact.DP = 60;

/** Where a quotient that never ends, such as a third, is cut. */
const RECURRING_PLACES = 18;

export const toDecimal = (value: number | string): Decimal => Exact(value).toFixed();

export const sumDecimals = (values: (Decimal | number)[]): Decimal =>
  values.reduce((sum, value) => sum.plus(value), Exact(0)).toFixed();

/**
 * `quantity × rate ÷ per`. A result that never ends is rounded up in its last place, so that three thirds come to a
 * whole unit and don't stay just short of it.
 */
export function costOf(quantity: number, rate: number, per: number): Decimal {
  const product = Exact(quantity).times(rate);
  const cost = product.div(per);
  return (cost.times(per).eq(product) ? cost : cost.round(RECURRING_PLACES, Big.roundUp)).toFixed();
}

/** The whole units of an amount that is not negative, and what is left over. */
export function splitDecimal(amount: Decimal): { whole: number; fraction: Decimal } {
  const [whole, places] = amount.split(".");
  return { whole: Number(whole), fraction: places ? `0.${places}` : "0" };
}

export function roundUp(amount: Decimal): number {
  const { whole, fraction } = splitDecimal(amount);
  return fraction === "0" ? whole : whole + 1;
}

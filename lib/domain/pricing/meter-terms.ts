import type { MeterTerms } from "../../../db/tables/metering.ts";
import type { Meter } from "../../base/config/meter.ts";
import type { Context } from "../../base/config/types.ts";
import { Problem } from "../../base/contracts/problem.ts";
import type { MeteredRequest, Quantities } from "../../base/meter/types.ts";
import { costOf, type Decimal, roundUp, sumDecimals } from "../../base/util/decimal.ts";

const MAX_LABEL_CHARS = 200;

const isAmount = (value: unknown): value is number => Number.isFinite(value) && (value as number) >= 0;

/** Calls the meter's own functions. Throws a 400 for a request that they cannot price. */
export function meterTerms(meter: Meter, ctx: Context, request: MeteredRequest): MeterTerms {
  const { reader, per } = meter;
  const unfit = reader?.refuse?.(request);
  if (unfit) throw Problem.invalid([{ field: "body", message: unfit }]);

  const rates = amountsIn(meter.rates, ctx, (name, rate) => {
    return new TypeError(`A meter's rate must be a number, not negative, but that of "${name}" was ${rate}`);
  });
  const label = labelOf(meter.label ? meter.label(ctx) : reader?.label?.(request));
  const estimate = amountsIn(meter.estimate ?? reader?.estimate?.(request), ctx, (name) => {
    return new Problem("validation_error", `How much "${name}" this call would use cannot be estimated. Nothing ran.`);
  });
  const terms: MeterTerms = { rates, per, label, estimate, fallbacks: reader?.fallbacks };

  const unpriced = Object.keys(estimate).find((name) => rateOf(terms, name) === undefined);
  if (Object.keys(rates).length > 0 && unpriced === undefined) return terms;
  const what = label === null ? "this call" : JSON.stringify(label);
  const message = `There is no price for ${Object.keys(rates).length > 0 ? `the ${unpriced} of ` : ""}${what}. Nothing ran.`;
  throw new Problem("validation_error", message, meter.readerName ? { fields: [{ field: "model", message }] } : {});
}

/** Only an object's own members count: a caller who names the model "constructor" finds no rates. */
function amountsIn(option: unknown, ctx: Context, fault: (name: string, value: unknown) => Error) {
  const given: unknown = typeof option === "function" ? option(ctx) : option;
  if (given instanceof Promise) {
    given.catch(() => {});
    throw new TypeError("A meter's functions must be pure, and so cannot be async");
  }
  const amounts: Record<string, number> = {};
  if (typeof given !== "object" || given === null) return amounts;
  for (const [name, value] of Object.entries(given)) {
    if (isAmount(value)) amounts[name] = value;
    else if (value !== undefined) throw fault(name, value);
  }
  return amounts;
}

/** A label may be a caller's own text, and it becomes part of a key in the store and a cell in a statement. */
function labelOf(given: unknown): string | null {
  if (typeof given !== "string" && typeof given !== "number") return null;
  return `${given}`.slice(0, MAX_LABEL_CHARS).replace(/[\p{Cc}\p{Cs}]/gu, "\ufffd") || null;
}

export function rateOf({ rates, fallbacks }: Pick<MeterTerms, "rates" | "fallbacks">, name: string) {
  if (Object.hasOwn(rates, name)) return rates[name];
  return fallbacks && Object.hasOwn(fallbacks, name) ? rates[fallbacks[name] as string] : undefined;
}

/** The use is still read, for statements and quotas. */
export const freeOfCharge = (terms: MeterTerms): MeterTerms => ({
  ...terms,
  rates: Object.fromEntries(Object.keys(terms.rates).map((name) => [name, 0])),
});

export interface UsageLine {
  name: string;
  quantity: number;
  rate: number;
  cost: Decimal;
}

type Prices = Pick<MeterTerms, "rates" | "fallbacks" | "per">;

export const linesOf = (terms: Prices, usage: Quantities): UsageLine[] =>
  Object.entries(usage).map(([name, quantity]) => {
    const rate = rateOf(terms, name) ?? 0;
    return { name, quantity, rate, cost: costOf(quantity, rate, terms.per) };
  });

export const totalOf = (lines: UsageLine[]) => sumDecimals(lines.map(({ cost }) => cost));

/** At least 1 unless every rate is 0, so that an account with no credit cannot run on estimates of nothing. */
export function reservationFor(terms: Prices, estimate: Quantities): number {
  const least = Object.values(terms.rates).some((rate) => rate > 0) ? 1 : 0;
  return Math.max(least, roundUp(totalOf(linesOf(terms, estimate))));
}

/** Keeps one absurd report from pushing a pool's or a quota's running total past the numbers that are exact. */
const MAX_COUNTED = 1e12;

/** How much of some usage a pool or a quota counts. They count whole numbers. */
export const counted = (usage: Quantities, counts: string[]) =>
  Math.min(
    MAX_COUNTED,
    Math.ceil(counts.reduce((sum, name) => sum + (Object.hasOwn(usage, name) ? (usage[name] as number) : 0), 0)),
  );

/** What a call takes before it runs. At most the whole limit, or a call with a large estimate could never start. */
export const taken = ({ estimate }: MeterTerms, { counts = [], limit }: { counts?: string[]; limit: number }) =>
  Math.min(counted(estimate, counts), Math.max(1, limit));

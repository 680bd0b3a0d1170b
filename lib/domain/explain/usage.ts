import type { Metering } from "../../../db/tables/metering.ts";
import { formatAmount, formatCost, type Unit } from "../../base/util/amounts.ts";
import { toDecimal } from "../../base/util/decimal.ts";
import type { LedgerEntry } from "../billing/ledger.ts";
import { linesOf } from "../pricing/meter-terms.ts";
import type { Facts } from "./facts.ts";
import { listed, sentences } from "./words.ts";

/** The names that the LLM readers give. Any other quantity goes by the name that its route gives it. */
const NOUNS: Record<string, string> = {
  input: "input tokens",
  cached_input: "cached input tokens",
  cache_write: "tokens written to the cache",
  output: "output tokens",
};

const number = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 20 });
const perInWords = (per: number) => (per === 1 ? "each" : `per ${per === 1_000_000 ? "million" : number(per)}`);

/** What a charge with an exact cost was for, and how that came to a whole amount. Empty for any other charge. */
export function costInWords(charge: LedgerEntry, { api }: Facts): string {
  const { cost, metering, amount, uncollected } = charge;
  if (cost === null) return "";
  const countsTokens = api.routes.some(({ name, meter }) => name === charge.route && meter?.readerName);
  const exact = formatCost(cost, api.unit);
  return sentences(
    metering ? usageInWords(metering, exact, api.unit, countsTokens) : `Its exact cost was ${exact}.`,
    metering?.estimated && "That is an estimate, because the answer did not report all that it used.",
    uncollected > 0 &&
      `${formatAmount(uncollected, api.unit)} of that could not be charged at the time, and will never be charged.`,
    cost !== `${uncollected - amount}` &&
      `Charges are in steps of ${formatAmount(1, api.unit)}, and what is left over is carried from each to the next.`,
  );
}

function usageInWords(metering: Metering, cost: string, unit: Unit, countsTokens: boolean): string {
  const lines = linesOf(metering, metering.usage).map(({ name, quantity, rate }) => {
    const tokens = countsTokens && NOUNS[name];
    const noun = tokens ? tokens.replace("tokens", quantity === 1 ? "token" : "tokens") : name;
    return `${number(quantity)} ${noun} at ${formatCost(toDecimal(rate), unit)} ${perInWords(metering.per)}`;
  });
  return `${metering.label === null ? "It" : `With ${metering.label}, it`} used ${listed(lines)}, which cost ${cost}.`;
}

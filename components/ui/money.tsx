"use client";

import { formatAmount, formatCost } from "@/lib/base/util/amounts";
import { toDecimal } from "@/lib/base/util/decimal";
import { useSite } from "./site";
import { None } from "./values";

function useUnit() {
  const { apis } = useSite();
  return (api: string | null | undefined) => apis.find(({ name }) => name === api)?.unit ?? "credits";
}

/** Formats whole units in the unit of the API named: "35 credits", "0.35 USD". */
export function useMoney(): (amount: number, api: string | null | undefined) => string {
  const unitOf = useUnit();
  return (amount, api) => formatAmount(amount, unitOf(api));
}

/** The same for an exact cost, which may have a fraction of a unit. */
export function useCost(): (cost: string, api: string | null | undefined) => string {
  const unitOf = useUnit();
  return (cost, api) => formatCost(cost, unitOf(api));
}

/** For a chart, whose sums of exact costs are only near enough to draw. */
export function useChartedCost(api: string): (cost: number) => string {
  const format = useCost();
  return (cost) => format(toDecimal(Number.isInteger(cost) ? cost : cost.toFixed(6)), api);
}

export function Cost({ cost, api }: { cost: string; api: string | null | undefined }) {
  return <span className="whitespace-nowrap tabular-nums">{useCost()(cost, api)}</span>;
}

interface MoneyProps {
  amount: number | null | undefined;
  api: string | null | undefined;
  /** For a ledger: a plus sign on what is added. */
  signed?: boolean;
}

export function Money({ amount, api, signed }: MoneyProps) {
  const format = useMoney();
  if (amount === null || amount === undefined) return <None />;
  return (
    <span className="whitespace-nowrap tabular-nums">
      {signed && amount > 0 && "+"}
      {format(amount, api)}
    </span>
  );
}

"use client";

import { formatAmount } from "@/lib/base/util/amounts";
import { useSite } from "./site";
import { None } from "./values";

/** Formats whole units in the unit of the API named: "35 credits", "0.35 USD". */
export function useMoney(): (amount: number, api: string | null | undefined) => string {
  const { apis } = useSite();
  return (amount, api) => formatAmount(amount, apis.find(({ name }) => name === api)?.unit ?? "credits");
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

export type Unit = "credits" | { currency: string; decimals: number };

/** Whole units as people read them: "35 credits", "0.35 USD". */
export function formatAmount(amount: number, unit: Unit): string {
  if (unit === "credits") return `${amount.toLocaleString("en")} ${Math.abs(amount) === 1 ? "credit" : "credits"}`;
  const digits = { minimumFractionDigits: unit.decimals, maximumFractionDigits: unit.decimals };
  return `${(amount / 10 ** unit.decimals).toLocaleString("en", digits)} ${unit.currency}`;
}

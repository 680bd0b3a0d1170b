export type Unit = "credits" | { currency: string; decimals: number };

/** The most that one price, grant or limit can be. */
export const MAX_AMOUNT = 1e13;
/** The most that a balance, a debt or a month's charges can be. Sums of a few of these are still exact in JavaScript. */
export const MAX_BALANCE = 1e15;

/** Whole units as people read them: "35 credits", "0.35 USD". */
export function formatAmount(amount: number, unit: Unit): string {
  if (unit === "credits") return `${amount.toLocaleString("en")} ${Math.abs(amount) === 1 ? "credit" : "credits"}`;
  const digits = { minimumFractionDigits: unit.decimals, maximumFractionDigits: unit.decimals };
  return `${(amount / 10 ** unit.decimals).toLocaleString("en", digits)} ${unit.currency}`;
}

/** An exact cost as people read it, with all its digits: "3.125 credits", "0.00027 USD". */
export function formatCost(cost: string, unit: Unit): string {
  const decimals = unit === "credits" ? 0 : unit.decimals;
  const [units = "", fraction = ""] = cost.split(".");
  const digits = units.padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  const places = digits.slice(point) + fraction;
  const name = cost === "1" && unit === "credits" ? "credit" : unitName(unit);
  return `${BigInt(digits.slice(0, point)).toLocaleString("en")}${places && `.${places}`} ${name}`;
}

export const unitName = (unit: Unit) => (unit === "credits" ? unit : unit.currency);

/** Whole units as a plain decimal, for a spreadsheet or a form: "-1234.50". It moves the point, and so never rounds. */
export function decimalAmount(amount: number, unit: Unit): string {
  if (unit === "credits" || unit.decimals === 0) return `${amount}`;
  const digits = `${Math.abs(amount)}`.padStart(unit.decimals + 1, "0");
  return `${amount < 0 ? "-" : ""}${digits.slice(0, -unit.decimals)}.${digits.slice(-unit.decimals)}`;
}

/** The whole units in what someone typed, such as "1,200" or "12.50". Undefined if that is not exactly an amount. */
export function parseAmount(text: string, unit: Unit): number | undefined {
  const decimals = unit === "credits" ? 0 : unit.decimals;
  // A comma counts only between thousands: "12,50" must not become 1,250.
  const [, whole, fraction = ""] = /^(\d+|[1-9]\d{0,2}(?:,\d{3})+|(?=\.))(?:\.(\d+))?$/.exec(text.trim()) ?? [];
  if (whole === undefined || /[1-9]/.test(fraction.slice(decimals))) return undefined;
  return Number(whole.replaceAll(",", "") + fraction.padEnd(decimals, "0").slice(0, decimals));
}

// Exact decimals are kept as text, since SQLite has no such type, and worked on as whole numbers.

/** The number `units ÷ 10 ** places`. */
export interface Scaled {
  units: bigint;
  places: number;
}

const POWERS: bigint[] = [];

export function tenTo(power: number): bigint {
  POWERS[power] ??= 10n ** BigInt(power);
  return POWERS[power];
}

/** A number stands for the decimal that JavaScript writes for it, so 0.1 is a tenth. */
export function toScaled(value: string | number): Scaled {
  if (Number.isSafeInteger(value)) return { units: BigInt(value), places: 0 };
  const text = `${value}`;
  const mark = text.indexOf("e");
  const digits = mark < 0 ? text : text.slice(0, mark);
  const point = digits.indexOf(".");
  const units = BigInt(point < 0 ? digits : digits.slice(0, point) + digits.slice(point + 1));
  const places = (point < 0 ? 0 : digits.length - point - 1) - (mark < 0 ? 0 : Number(text.slice(mark + 1)));
  return places < 0 ? { units: units * tenTo(-places), places: 0 } : { units, places };
}

/** With no exponent and no trailing zeros. */
export function fromScaled(units: bigint, places: number): string {
  if (units < 0n) return `-${fromScaled(-units, places)}`;
  const digits = units.toString().padStart(places + 1, "0");
  const point = digits.length - places;
  let end = digits.length;
  while (end > point && digits[end - 1] === "0") end--;
  return end > point ? `${digits.slice(0, point)}.${digits.slice(point, end)}` : digits.slice(0, point);
}

export function sumDecimals(values: (string | number)[]): string {
  let sum = 0n;
  let most = 0;
  for (const value of values) {
    const { units, places } = toScaled(value);
    if (places > most) sum *= tenTo(places - most);
    most = Math.max(most, places);
    sum += places === most ? units : units * tenTo(most - places);
  }
  return fromScaled(sum, most);
}

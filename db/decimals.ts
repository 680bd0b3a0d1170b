import Big from "big.js";

/** Adds exact decimals that are kept as text. SQLite, which has no such type, calls this too. */
export const addDecimals = (a: string, b: string) => Big(a).plus(b).toFixed();

/** Sums a list such as "1.5,2,0.25". Those with as many places are added as whole numbers, which is far quicker. */
export function sumDecimalList(list: string | null): string {
  const byPlaces: bigint[] = [];
  for (const value of list?.split(",") ?? []) {
    const point = value.indexOf(".");
    const places = point < 0 ? 0 : value.length - point - 1;
    byPlaces[places] = (byPlaces[places] ?? 0n) + BigInt(point < 0 ? value : value.replace(".", ""));
  }
  return byPlaces.reduce((total, sum, places) => total.plus(`${sum}e-${places}`), Big(0)).toFixed();
}

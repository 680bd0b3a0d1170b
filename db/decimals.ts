import Big from "big.js";

/** Adds exact decimals that are kept as text. SQLite, which has no such type, calls this too. */
export const addDecimals = (a: string, b: string) => Big(a).plus(b).toFixed();

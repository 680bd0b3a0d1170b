export const MB = 2 ** 20;
export const SLOW_MS = 2500;
/** Just under the most that is stored. */
export const LARGE_RESULT = { text: "x".repeat(9.5 * MB) };

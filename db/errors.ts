export class ConnectionLost extends Error {
  /** It broke during the commit, so the transaction may or may not have committed. */
  readonly inDoubt: boolean;

  constructor(cause: unknown, inDoubt: boolean) {
    super("The connection to the database was lost", { cause });
    this.inDoubt = inDoubt;
  }
}

const LASTING_CODES = [
  // PostgreSQL's classes: a bad value, a broken constraint, a limit such as an index entry's size, and a trigger's error.
  /^(22|23|54|P0)[0-9A-Z]{3}$/,
  // A damaged page or index.
  /^XX00[12]$/,
  /^SQLITE_(CONSTRAINT|TOOBIG|MISMATCH|RANGE|CORRUPT)/,
  // Node's own, for a value of the wrong type or size.
  /^ERR_(INVALID_ARG|OUT_OF_RANGE|STRING_TOO_LONG)/,
];

/**
 * Whether a transaction would fail in the same way however often it was tried. A database's error that is not listed
 * counts as passing, since to give up too soon loses a result. An error without a code was thrown by the command
 * itself, or by a value that cannot be encoded.
 */
export function failsForGood(error: unknown): boolean {
  if (error instanceof ConnectionLost) return false;
  if (!(error instanceof Error)) return true;
  const { code } = error as { code?: unknown };
  return typeof code === "string" ? LASTING_CODES.some((pattern) => pattern.test(code)) : failsForGood(error.cause);
}

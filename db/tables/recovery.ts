/**
 * What came of asking a route's `recover` about a held operation. `too_early` is a `not_run` that could not be believed
 * yet, `error` is a throw, a silence or a result of the wrong shape, and with `no_request` nobody was asked.
 */
export const FINDINGS = ["answer", "not_run", "too_early", "unknown", "error", "no_request"] as const;
export type Finding = (typeof FINDINGS)[number];

/** Asks in a row that found the same. */
export interface RecoveryEntry {
  /** The operation's attempt that it was asked about. */
  attempt: number;
  finding: Finding;
  /** An answer's status, or what went wrong, which may quote the user's code. */
  detail: string | null;
  times: number;
  firstAt: number;
  lastAt: number;
  node: string;
}

export interface Recovery {
  /** Counts the asks, so that only the latest can record what it found. */
  asks: number;
  /** Until then one node is asking, and no other may. */
  askingUntil: number | null;
  log: RecoveryEntry[];
}

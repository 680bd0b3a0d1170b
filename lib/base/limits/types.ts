/** One pool's limit, and whose calls count against it. */
export interface Rule {
  customerId: string;
  /** Null where the contract counts per customer. */
  apiKeyId: string | null;
  pool: string;
  limit: number;
  /** The most calls in one clock second. */
  burst: number | null;
  /** Whole seconds, an hour at most. */
  windowMs: number;
  window: "fixed" | "sliding";
  /** The metered quantities that this pool counts, in place of calls. */
  counts?: string[];
}

/** How much of a window is spent. */
export interface Usage {
  rule: Rule;
  used: number;
  /** When the window next frees a slot. */
  resetAt: number;
}

/** The answer to one call. `used` includes the call if it was admitted; a refused call counts nowhere. */
export interface Decision extends Usage {
  at: number;
  /** `window` when both limits are spent. */
  refusedBy: "window" | "burst" | null;
  /** The first moment at which a refused call would be admitted, if no other came meanwhile. */
  retryAt: number;
}

/** What a node does while the shared counters are out of reach: count by itself, or refuse the call. */
export type WhenDown = "local" | "refuse";

export interface Counters {
  /** Checks and counts in one atomic step. Null means that the counters are down and `whenDown` is `refuse`. */
  admit(rule: Rule, now: number, whenDown: WhenDown, amount?: number): Decision | Promise<Decision | null>;
  /** Changes the amount that `admit` counted at `takenAt`, whatever the limit. Later decisions of this node see it. */
  correct(rule: Rule, now: number, by: number, takenAt: number): void;
  /** Reads windows without counting, in the order given. */
  usage(rules: Rule[], now: number): Promise<Usage[]>;
  /** `fallback`: Redis is configured but out of reach. */
  status(): "local" | "redis" | "fallback";
  /** At start: why these counters can never work, and what to change. Null if they do, or are only out of reach. */
  findFault?(): Promise<string | null>;
  /** Forgets in-process windows that have ended. Each call does a bounded amount of work. */
  sweep(now: number): void;
  close(): Promise<void>;
}

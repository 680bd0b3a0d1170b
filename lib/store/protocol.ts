/**
 * The arguments that the store itself reads. A write with a `customerId` touches only that customer's rows, and shares
 * a transaction with others. The rest name rows to read ahead.
 */
export interface Hints {
  customerId?: string | null;
  operationId?: string | null;
  jobId?: string | null;
  scope?: { key: string; hash: string } | null;
}

export type Invocation = [name: string, args: Hints];

/** Commands of the same group may share a transaction. Those of `alone` never do. */
export type Group = "shared" | "large" | "alone";

export interface Failure {
  error: string;
  /** The acknowledgement was lost, so the command may have committed after all. */
  inDoubt: boolean;
  /** The fault lies in the command or its rows, so trying again would not help. Other errors pass, as an outage does. */
  lasting: boolean;
}

export type Reply = { value: unknown } | Failure;

/** Runs a batch, and gives a reply for each invocation. It never rejects. */
export type Executor = (batch: Invocation[], group?: Group, hasCompany?: () => boolean) => Promise<Reply[]>;

/** The reply to a command that has not run, and must be sent again. Only while `hasCompany` may a command get it. */
export const PUT_OFF: Reply = { value: undefined };

/** The store did not answer, or a command failed and changed nothing. */
export class StoreError extends Error {
  readonly inDoubt: boolean;
  readonly lasting: boolean;

  constructor(message: string, inDoubt = false, lasting = false) {
    super(message);
    this.inDoubt = inDoubt;
    this.lasting = lasting;
  }
}

export const isLasting = (error: unknown): error is StoreError => error instanceof StoreError && error.lasting;

/** The database's own words. Drizzle's wrapper is left out, because it quotes the query's parameters. */
export function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause) return rootCause(error.cause);
  return error instanceof AggregateError ? rootCause(error.errors[0]) : error.message;
}

/**
 * The arguments that the batch runner reads. A command with a `customerId` touches only that customer's rows, and
 * shares a transaction with others; any other command has one to itself. The rest name rows to read ahead.
 */
export interface Hints {
  customerId?: string | null;
  operationId?: string | null;
  jobId?: string | null;
  scope?: { key: string; hash: string } | null;
}

export type Invocation = [name: string, args: Hints];
export type Reply = { value: unknown } | { error: string; inDoubt: boolean };

/** Runs a batch, and gives a reply for each invocation. It never rejects. */
export type Executor = (batch: Invocation[]) => Promise<Reply[]>;

/** The store did not answer, or a command failed and changed nothing. */
export class StoreError extends Error {
  /** The acknowledgement was lost, so the command may have committed after all. */
  readonly inDoubt: boolean;

  constructor(message: string, inDoubt = false) {
    super(message);
    this.inDoubt = inDoubt;
  }
}

/** The database's own words. Drizzle's wrapper is left out, because it quotes the query's parameters. */
export function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause) return rootCause(error.cause);
  return error instanceof AggregateError ? rootCause(error.errors[0]) : error.message;
}

/**
 * How many items from the front of a queue may share a transaction: at least one. A command that names no customer
 * goes alone, since it takes its locks in an order of its own.
 */
export function countSharing<Item>(
  items: Item[],
  commandOf: (item: Item) => Invocation | undefined,
  most = items.length,
): number {
  const end = items.findIndex((item, i) => i === most || !commandOf(item)?.[1].customerId);
  return Math.max(1, end < 0 ? items.length : end);
}

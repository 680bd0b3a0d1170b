import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation } from "../../../db/tables/index.ts";

// A customer's running operations are counted on its own row, which every node locks, and only while its plan has a
// `concurrency`. Each operation remembers whether it was counted, so a change of plan cannot upset the count.

export interface TooManyRunning {
  reason: "too_many_running";
  limit: number;
}

export const tooManyRunning = ({ running }: Customer, limit: number | undefined): TooManyRunning | null =>
  limit !== undefined && running >= limit ? { reason: "too_many_running", limit } : null;

export function countRunning(q: Queries, customer: Customer, operation: Operation): void {
  if (operation.counted) return;
  q.customers.update(customer, { running: customer.running + 1 });
  q.operations.update(operation, { counted: true });
}

export function countEnded(q: Queries, customer: Customer, operation: Operation): void {
  if (!operation.counted) return;
  q.customers.update(customer, { running: customer.running - 1 });
  q.operations.update(operation, { counted: false });
}

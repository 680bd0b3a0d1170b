import type { Queries } from "../../../db/session.ts";
import type { Customer, Row } from "../../../db/tables/index.ts";
import { serialId } from "../../base/util/ids.ts";
import { startOfMonth } from "../../base/util/time.ts";

export type LedgerEntry = Row<"ledger">;

/** The part of a transaction that a customer's credit is kept with. */
export interface Books {
  ledger: Pick<Queries["ledger"], "insert">;
  customers: Pick<Queries["customers"], "update">;
}

/** What an entry says. The rest of it follows from the customer. */
export type EntryDetails = Partial<Omit<LedgerEntry, "id" | "customerId" | "balance" | "createdAt">>;
export type NewEntry = EntryDetails & Pick<LedgerEntry, "kind" | "amount">;

/**
 * Moves a customer's books on to a time, and starts the month's counts again if it is in a new month. They never move
 * back, so a node whose clock is a moment behind cannot write into a month that is over.
 */
export function advance(q: Books, customer: Customer, booksAt: number): void {
  if (booksAt <= customer.booksAt) return;
  const isNewMonth = customer.booksAt < startOfMonth(booksAt);
  q.customers.update(customer, isNewMonth ? { booksAt, spent: 0, allowanceGranted: 0 } : { booksAt });
}

/**
 * The only place where a balance changes, so that it always equals the sum of its ledger. IDs are made here, under the
 * customer's lock, so that they sort as the entries were posted and each running balance follows from the one before.
 */
export function post(q: Books, customer: Customer, given: NewEntry, now: number): LedgerEntry {
  advance(q, customer, now);
  q.customers.update(customer, { balance: customer.balance + given.amount, entries: customer.entries + 1 });
  const entry: LedgerEntry = {
    id: serialId("led", customer.booksAt, customer.id, customer.entries),
    customerId: customer.id,
    kind: given.kind,
    amount: given.amount,
    operationId: null,
    requestId: null,
    route: null,
    key: null,
    fingerprint: null,
    note: null,
    createdAt: customer.booksAt,
    balance: customer.balance,
    expiring: 0,
    expiresAt: null,
    grantId: null,
    reference: null,
    plan: null,
    cost: null,
    uncollected: 0,
    metering: null,
  };
  q.ledger.insert(Object.assign(entry, given));
  return entry;
}

/** An amount as it leaves a balance. Unlike `-amount`, it never gives a negative zero. */
export const minus = (amount: number) => 0 - amount;

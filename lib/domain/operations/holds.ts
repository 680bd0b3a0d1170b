// A held operation outlasts its key's lifetime, since running the same request again would be no safer a day later.
// Its reservation ends on time, and other requests may then use the key. The first of them displaces it to a scope of
// its own, where only the same request finds it.
import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation } from "../../../db/tables/index.ts";
import { sha256 } from "../../base/util/hash.ts";
import { release } from "../billing/reservations.ts";
import { keptFingerprint, keyVerdict } from "./states.ts";

type Scope = { key: string; hash: string };

const displacedHash = (hash: string, fingerprint: string) => sha256(`${hash}\n${keptFingerprint(fingerprint)}`);

export function releaseExpiredHold(q: Queries, customer: Customer, operation: Operation, now: number): void {
  if (operation.reserved === null) return;
  q.operations.update(operation, { lapsedPrice: operation.reserved });
  release(q, customer, operation, now);
}

/** Frees its key for another request. A `once` value needs no help to find its operation. */
export function vacateKey(q: Queries, customer: Customer, operation: Operation, scope: Scope): void {
  const staysFindable = operation.state === "held" && operation.onceHash === null;
  q.operations.update(operation, {
    key: scope.key,
    scopeHash: staysFindable ? displacedHash(scope.hash, operation.fingerprint) : null,
  });
  if (!staysFindable) return;
  const displacedUntil = Math.max(customer.displacedUntil ?? 0, operation.keepUntil ?? 0);
  q.customers.update(customer, { displacedUntil });
}

/** Where a request's displaced operation is, if it has one. */
export async function displacedScope(q: Queries, { key, hash }: Scope, fingerprint: string, now: number) {
  const scope = { key, hash: displacedHash(hash, fingerprint) };
  const operation = await q.operations.getByAlias(key, scope.hash);
  if (!operation) return undefined;
  if (keyVerdict(operation, fingerprint, now) !== "new") return scope;
  q.operations.update(operation, { scopeHash: null });
  await q.flush();
  return undefined;
}

/** For an operation that may have been displaced. */
export function keepLonger(q: Queries, customer: Customer, operation: Operation, until: number): void {
  q.operations.update(operation, { keepUntil: until });
  const { displacedUntil } = customer;
  if (displacedUntil !== null && displacedUntil < until) q.customers.update(customer, { displacedUntil: until });
}

/** A decision starts a new lifetime, so that the caller has time to come back for it. */
export function restartLifetime(q: Queries, customer: Customer, operation: Operation, now: number): void {
  const ttlMs = operation.ttlMs ?? operation.expiresAt - operation.createdAt;
  q.operations.update(operation, { ttlMs, expiresAt: now + ttlMs });
  if (operation.keepUntil !== null) keepLonger(q, customer, operation, now + ttlMs);
}

/** `sweptTo`: every operation that was to be kept until before then has been deleted, or is kept longer. */
export function forgetDisplaced(q: Queries, customer: Customer, sweptTo: number): void {
  if (customer.displacedUntil !== null && customer.displacedUntil < sweptTo)
    q.customers.update(customer, { displacedUntil: null });
}

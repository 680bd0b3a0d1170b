import { SECOND } from "../../base/util/time.ts";
import type { beginAsk, Said } from "../../domain/recovery/commands.ts";
import type { Attempt } from "../../runtime/attempt.ts";
import { persist } from "../../runtime/persist.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { Ticket } from "../../runtime/shares/ticket.ts";
import { commitOrInstead } from "../settle/effects.ts";
import { consult } from "./consult.ts";

const LEASE_MARGIN_MS = 3 * SECOND;
const MAX_DETAIL = 300;

export type Ask = Extract<Awaited<ReturnType<typeof beginAsk>>, { kind: "asking" }>;

/** An ask has its route's timeout, within these bounds. Its lease is longer, and so needs no renewal. */
export function askTimes(timeoutMs: number) {
  const askMs = Math.min(Math.max(timeoutMs, 5 * SECOND), 30 * SECOND);
  return { timeoutMs, leaseMs: askMs + LEASE_MARGIN_MS };
}

/** Asks `recover`, and stores what it said. True if that was not "I don't know". Never rejects. */
export async function carryOut(runtime: Runtime, ask: Ask, attempt: Attempt): Promise<boolean> {
  const { lease, leaseMs, attempts } = ask;
  const askMs = leaseMs - LEASE_MARGIN_MS;
  const { customerId, operationId, fence } = lease;
  attempt.hold({ customerId, operationId, fence }, attempts, leaseMs, lease.askedAt);
  attempt.interruptible = true;

  const ticket = new Ticket(runtime.shares);
  ticket.join(ask.api, customerId);
  const timer = setTimeout(() => attempt.abort("timeout"), askMs);
  const said = await consult(runtime, ask, attempt, ticket).catch((error): Said => {
    if (attempt.aborted === "timeout") return failure(`It said nothing within ${askMs / SECOND} s.`);
    if (attempt.aborted) return { finding: null };
    runtime.logger.warn({ operation_id: operationId, err: error }, "recover failed");
    return failure(error instanceof Error ? `${error.message}` : "It threw something that is not an Error.");
  });
  clearTimeout(timer);
  ticket.leave();

  const settle = (said: Said) =>
    persist(runtime, { operation_id: operationId }, (now) => runtime.store.write.settleAsk({ ...lease, said, now }));
  const { committed } = await commitOrInstead(settle, said, () => failure("A record that it read has changed."));
  return committed.finding !== "unknown" && committed.finding !== "error";
}

const failure = (detail: string): Said => ({ finding: "error", detail: detail.slice(0, MAX_DETAIL) });

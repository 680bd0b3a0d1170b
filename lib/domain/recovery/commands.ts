import { insertAudit } from "../../../db/queries/audit.ts";
import { storedRequest } from "../../../db/queries/operations.ts";
import type { Queries } from "../../../db/session.ts";
import type { Operation } from "../../../db/tables/index.ts";
import type { Finding } from "../../../db/tables/recovery.ts";
import { derivedId } from "../../base/util/ids.ts";
import { MINUTE, SECOND } from "../../base/util/time.ts";
import { restartLifetime } from "../operations/holds.ts";
import { dropRequests } from "../operations/requests.ts";
import type { Settlement } from "../operations/settle.ts";
import {
  age,
  type Effects,
  end,
  type Lease,
  type Locked,
  lockIfCurrent,
  lockOperation,
  type StoredEnding,
  succeed,
} from "../operations/transitions.ts";
import { isAtALoss, NEVER_ASKED, withFinding } from "./log.ts";

const NEVER = Number.MAX_SAFE_INTEGER;

export interface AskArgs extends Omit<Lease, "fence"> {
  /** For a retry, which does not wait for the back-off. */
  early: boolean;
  /** The route's. */
  timeoutMs: number;
  leaseMs: number;
  node: string;
  now: number;
}

/** Takes the right to ask `recover` about a held operation, or says why not. */
export async function beginAsk(q: Queries, { early, timeoutMs, leaseMs, node, now, ...ids }: AskArgs) {
  const locked = await lockOperation(q, ids);
  if (locked?.operation.state === "held") age(q, locked, now);
  if (locked?.operation.state !== "held") return { kind: "not_held" as const };
  const { customer, operation } = locked;
  const recovery = operation.recovery ?? NEVER_ASKED;
  const busy = operation.askAt !== null && (recovery.askingUntil ?? 0) > now;
  const due = (operation.askAt ?? 0) <= now || (early && operation.askAt !== NEVER);
  if (busy || !due) return { kind: "not_now" as const, atALoss: isAtALoss(operation) };

  const request = await storedRequest(q, operation.id);
  if (!request || request.bodyOmitted) {
    const found = { finding: "no_request" as const, detail: null, node };
    q.operations.update(operation, { askAt: NEVER, recovery: withFinding(operation, found, now) });
    return { kind: "not_now" as const, atALoss: true };
  }

  const { fence, requestId, attempts, createdAt, endedAt, api, route } = operation;
  const ask = recovery.asks + 1;
  q.operations.update(operation, {
    askAt: now + leaseMs,
    recovery: { ...recovery, asks: ask, askingUntil: now + leaseMs },
  });
  // When a rerun was claimed is not kept. Its end comes later, which errs on the safe side.
  const claimedAt = attempts === 1 ? createdAt : (endedAt ?? now);
  // The timeout may have been shortened since the attempt was sent.
  const believedFrom = claimedAt + 2 * Math.max(timeoutMs, request.recover?.timeoutMs ?? 0);
  const lease: AskLease = { ...ids, fence, ask, node, askedAt: now, believedFrom };
  const atALoss = isAtALoss(operation);
  return {
    kind: "asking" as const,
    lease,
    leaseMs,
    atALoss,
    meter: operation.meter,
    api,
    route,
    customer,
    request,
    requestId,
    attempts,
  };
}

/** Names one ask. */
export interface AskLease extends Lease {
  ask: number;
  node: string;
  askedAt: number;
  /** An attempt is sent within one timeout of its claim, and then gets another to leave its mark. */
  believedFrom: number;
}

export type Said =
  | { finding: "answer"; status: number; ending: StoredEnding; effects: Effects | null }
  | { finding: "not_run" }
  | { finding: "unknown" | "error"; detail: string | null }
  /** The node is stopping, and leaves it to another. */
  | { finding: null };

/** Records what `recover` said, and settles the operation if that decides it. Returns what was charged. */
export async function settleAsk(q: Queries, args: AskLease & { said: Said; now: number }): Promise<Settlement> {
  const { said, node, now } = args;
  const locked = await lockIfCurrent(q, args);
  const recovery = locked?.operation.recovery;
  if (locked?.operation.state !== "held" || recovery?.asks !== args.ask || recovery.askingUntil === null)
    return "stale";
  const { operation } = locked;
  const record = (finding: Finding, detail: string | null, askAt: number | null) =>
    q.operations.update(operation, { askAt, recovery: withFinding(operation, { finding, detail, node }, now) });

  switch (said.finding) {
    case null:
      q.operations.update(operation, { askAt: now, recovery: { ...recovery, askingUntil: null } });
      return 0;
    case "unknown":
    case "error":
      record(said.finding, said.detail, nextAskAt(operation, now));
      return 0;
    case "not_run":
      if (args.askedAt < args.believedFrom) {
        record("too_early", null, Math.min(nextAskAt(operation, now), args.believedFrom));
        return 0;
      }
      record("not_run", null, null);
      return decide(q, locked, { state: "retryable", uncertain: true, answer: null }, 0, now);
    case "answer": {
      const charged = said.effects ? await succeed(q, locked, said.effects, now) : 0;
      if (charged === null) return "records_changed";
      record("answer", `${said.status}`, null);
      return decide(q, locked, said.ending, charged, now);
    }
  }
}

/** The longer a key has been held, the less often it is asked about. Retries, which also ask, do not stretch that. */
const nextAskAt = ({ endedAt }: Operation, now: number) =>
  now + Math.min(Math.max(Math.round((now - (endedAt ?? now)) / 2), SECOND), 10 * MINUTE);

async function decide(q: Queries, locked: Locked, ending: StoredEnding, charged: number, now: number) {
  const { customer, operation } = locked;
  restartLifetime(q, customer, operation, now);
  end(q, locked, ending, now);
  const { id, customerId, route, key, state, status, requestId, attempts } = operation;
  const before = { customer_id: customerId, route, key, state: "held" };
  await insertAudit(q, {
    id: derivedId("aud", now, `${id}.${attempts}`),
    at: now,
    actorId: "recover",
    actor: "recover",
    role: "system",
    action: "idempotency_key.recover",
    target: id,
    customerId,
    before,
    after: { ...before, state, status, charged },
    requestId,
    address: null,
  });
  return charged;
}

/** Once a call has ended and is not held, `recover` will never need its body. */
export async function dropRequestUnlessHeld(q: Queries, args: Omit<Lease, "fence"> & { now: number }): Promise<void> {
  const state = (await lockOperation(q, args))?.operation.state;
  if (state && state !== "held" && state !== "running") await dropRequests(q, [args.operationId], args.now);
}

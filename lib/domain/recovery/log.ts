import type { Operation } from "../../../db/tables/index.ts";
import type { Recovery, RecoveryEntry } from "../../../db/tables/recovery.ts";

const KEPT_ENTRIES = 10;

export const NEVER_ASKED: Recovery = { asks: 0, askingUntil: null, log: [] };

/** What was last found about the operation's latest attempt. */
export function latestEntry({ recovery, attempts }: Pick<Operation, "recovery" | "attempts">) {
  const entry = recovery?.log.at(-1);
  return entry?.attempt === attempts ? entry : undefined;
}

/** Whether `recover` has been asked, and could not say. */
export function isAtALoss(operation: Operation): boolean {
  const finding = latestEntry(operation)?.finding;
  return finding === "unknown" || finding === "error" || finding === "no_request";
}

/** The operation's recovery once an ask has ended. */
export function withFinding(
  operation: Operation,
  found: Pick<RecoveryEntry, "finding" | "detail" | "node">,
  now: number,
): Recovery {
  const { asks, log } = operation.recovery ?? NEVER_ASKED;
  const last = latestEntry(operation);
  const same = last?.finding === found.finding ? last : undefined;
  const entry = {
    ...found,
    attempt: operation.attempts,
    times: (same?.times ?? 0) + 1,
    firstAt: same?.firstAt ?? now,
    lastAt: now,
  };
  return { asks, askingUntil: null, log: [...(same ? log.slice(0, -1) : log), entry].slice(-KEPT_ENTRIES) };
}

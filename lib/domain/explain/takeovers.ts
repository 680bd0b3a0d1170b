import { UNCLAIMED_MS } from "../operations/unclaimed.ts";
import type { Facts } from "./facts.ts";
import { when } from "./words.ts";

/** Whether its SDK sent a retry count in place of an idempotency key. */
export const isKeyless = ({ operation }: Facts) => typeof operation?.retryCount === "number";

/** While an SDK's retry would still get this operation's result. */
export function unclaimedInWords({ operation, now }: Facts): string | undefined {
  if (!operation?.retryHash || operation.waiter !== null) return undefined;
  const until = (operation.waitsUntil ?? 0) + UNCLAIMED_MS;
  return until > now
    ? `Its caller went without the answer ${when(operation.waitsUntil ?? now)}. The SDK's own retry takes the operation over, if it comes within two minutes.`
    : `Its caller went without the answer ${when(operation.waitsUntil ?? now)}, and no retry came for it in two minutes.`;
}

export const TOOK_OVER =
  "It was the SDK's retry of a call whose caller had gone without the answer, and took that call over.";

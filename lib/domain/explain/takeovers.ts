import { UNCLAIMED_MS } from "../operations/unclaimed.ts";
import type { Facts } from "./facts.ts";
import { when } from "./words.ts";

/** Whether its SDK sent a retry count in place of an idempotency key. */
export const isKeyless = ({ operation }: Facts) => typeof operation?.retryCount === "number";

/** For an operation whose caller went without the answer: whether its SDK's retry has got it, or still can. */
export function unclaimedInWords({ operation, request, now }: Facts): string | undefined {
  if (operation?.waiter && !operation.retryHash && ![operation.requestId, request?.id].includes(operation.waiter)) {
    return `Its caller went without the answer, and the SDK's retry got it, on request ${operation.waiter}.`;
  }
  if (!operation?.retryHash || operation.waiter !== null) return undefined;
  const until = (operation.waitsUntil ?? 0) + UNCLAIMED_MS;
  return until > now
    ? `Its caller went without the answer ${when(operation.waitsUntil ?? now)}. The SDK's own retry takes the operation over, if it comes within two minutes.`
    : `Its caller went without the answer ${when(operation.waitsUntil ?? now)}, and no retry came for it in two minutes.`;
}

export const TOOK_OVER =
  "It was the SDK's retry of a call whose caller had gone without the answer, and took that call over.";

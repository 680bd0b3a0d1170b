import { isReplay } from "./answer.ts";
import type { RetryOptions } from "./types.ts";

export const DEFAULT_RETRY = { attempts: 8, baseDelayMs: 500, maxDelayMs: 30_000, maxRetryAfterMs: 120_000 };

const NOTHING_RAN = ["rate_limited", "request_in_progress", "upstream_unavailable"];
const NEVER_CONNECTED = ["ECONNREFUSED", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

/** `repeatable`: the method only reads, or the API honours the call's idempotency key. */
export function mayRetryAnswer({ status, headers }: Response, repeatable: boolean): boolean {
  const advice = headers.get("x-should-retry");
  if (advice !== null) return advice === "true";
  if (isReplay(headers)) return false;

  // Without advice the answer is a backend's or a proxy's, or the contract is a user's own that gives none.
  const kind = headers.get("oncegate-error");
  const refused = kind
    ? NOTHING_RAN.includes(kind)
    : [408, 425, 429].includes(status) || (status === 503 && headers.has("retry-after"));
  return refused || (repeatable && [500, 502, 503, 504].includes(status));
}

/** Node says when a request cannot have left. A browser never does. */
export function mayRetryFailure(error: unknown, repeatable: boolean): boolean {
  return repeatable || NEVER_CONNECTED.includes((error as { cause?: { code?: string } } | null)?.cause?.code ?? "");
}

/** Between half and all of the step, so that clients which failed together do not return together. */
export const jittered = (stepMs: number) => Math.ceil((stepMs * (1 + Math.random())) / 2);

/** The wait after an attempt, or null if the call has had its share. */
export function retryDelayMs(
  policy: Required<RetryOptions>,
  attempt: number,
  retryAfterMs: number | null,
): number | null {
  const askedMs = retryAfterMs ?? 0;
  if (attempt >= policy.attempts || askedMs > policy.maxRetryAfterMs) return null;
  const backoffMs = jittered(Math.min(policy.baseDelayMs * 2 ** (attempt - 1), policy.maxDelayMs));
  return Math.max(backoffMs, askedMs + jittered(policy.baseDelayMs));
}

/** A timer set beyond this fires at once. */
const startTimer = (fire: () => void, ms: number) => setTimeout(fire, Math.min(ms, 2 ** 31 - 1));

/** Ends early, without an error, if the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = startTimer(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}

/** A signal that aborts with the caller's, or once time is up. */
export function deadline(ms: number, signal?: AbortSignal) {
  const controller = new AbortController();
  const timer = startTimer(() => controller.abort(), ms);
  return {
    signal: signal ? AbortSignal.any([signal, controller.signal]) : controller.signal,
    passed: () => controller.signal.aborted,
    clear: () => clearTimeout(timer),
  };
}

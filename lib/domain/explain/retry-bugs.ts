import type { DoubleCharge } from "../billing/double-charges.ts";
import { counted } from "./words.ts";

export const RETRY_BUGS = ["new_key_per_attempt", "no_key", "retry_after_expiry", "changing_field"] as const;

export interface RetryBugWords {
  type: (typeof RETRY_BUGS)[number];
  title: string;
  cause: string;
  advice: string;
}

const ONE_KEY =
  "If that was a retry, make one idempotency key for each operation, outside the retry loop, and send it with every attempt.";

/** The same request may have been meant twice, so these say what was seen, and what to do if it was not. */
export function repeatsInWords(
  reason: DoubleCharge["reason"],
  route: string,
  repeats: number | "this call",
): RetryBugWords {
  const subject = repeats === "this call" ? "This call" : `${counted(repeats, "call")} to \`${route}\``;
  const calls = `${subject} repeated an earlier one exactly`;
  const result = "so the work ran and was charged again.";
  switch (reason) {
    case "different_keys":
      return {
        type: "new_key_per_attempt",
        title: "A new idempotency key on each attempt",
        cause: `${calls}, within minutes but under another idempotency key, ${result}`,
        advice: ONE_KEY,
      };
    case "no_key":
      return {
        type: "no_key",
        title: "Retries without an idempotency key",
        cause: `${calls}, within minutes and with no idempotency key to join the two, ${result}`,
        advice: ONE_KEY,
      };
    case "same_key":
      return {
        type: "retry_after_expiry",
        title: "A retry after its idempotency key had ended",
        cause: `${calls}, when the idempotency key was no longer kept, ${result}`,
        advice: "Stop retrying before the key's lifetime is over, and after that check whether the work was done.",
      };
  }
}

export const changesInWords = (field: string | null, route: string, conflicts: number): RetryBugWords => ({
  type: "changing_field",
  title: "A request that changes between attempts",
  cause: `${counted(conflicts, "call")} to \`${route}\` reused an idempotency key with a different ${field === null ? "request" : `\`${field}\``}, and did not run.`,
  advice: "Build the request once, and send it unchanged with every attempt. Different work needs a key of its own.",
});

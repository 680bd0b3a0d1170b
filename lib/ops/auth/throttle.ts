import type { Row } from "../../../db/tables/index.ts";
import { Problem } from "../../base/contracts/problem.ts";
import type { Incoming } from "../../base/http/message.ts";
import { clientAddress } from "../../base/http/peer.ts";
import type { Rule } from "../../base/limits/types.ts";
import { sha256 } from "../../base/util/hash.ts";
import { MINUTE, secondsUntil } from "../../base/util/time.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { verifyPassword } from "./passwords.ts";

/**
 * Wrong passwords are what is limited, so that a busy office can sign in. They are known only afterwards, so all
 * attempts are limited too: that bounds what is guessed at once, and the time spent on hashes.
 */
export const SIGN_IN_LIMITS = {
  attempts: { windowMs: MINUTE, address: 60, account: 30 },
  failures: { windowMs: 5 * MINUTE, address: 30, account: 10 },
};

function rules(kind: keyof typeof SIGN_IN_LIMITS, subjects: Record<"address" | "account", string>): Rule[] {
  return (["address", "account"] as const).map((by) => ({
    customerId: `sign-in-${by}-${sha256(subjects[by]).slice(0, 32)}`,
    apiKeyId: null,
    pool: kind,
    limit: SIGN_IN_LIMITS[kind][by],
    burst: null,
    windowMs: SIGN_IN_LIMITS[kind].windowMs,
    window: "sliding",
  }));
}

function tooMany(retryAt: number, now: number): Problem {
  const retryAfterSeconds = Math.max(1, secondsUntil(retryAt, now));
  const message = `There have been too many attempts to sign in. Try again in ${retryAfterSeconds} s.`;
  return new Problem("rate_limited", message, { retryAfterSeconds });
}

/** The user whose password this is, if it is anyone's. An account that does not exist is limited like one that does. */
export async function checkPassword(
  { runtime, incoming, now }: { runtime: Runtime; incoming: Incoming; now: number },
  { email, password }: { email: string; password: string },
): Promise<Row<"users"> | undefined> {
  const { counters, store, config } = runtime;
  const user = await store.read.userByEmail({ email });
  // Guesses count against one password, so that setting a new one ends a lockout.
  const account = `${email} ${user?.passwordHash}`;
  const subjects = { address: clientAddress(incoming, config) ?? "unknown", account };
  const failures = rules("failures", subjects);
  const spent = (await counters.usage(failures, now)).filter(({ used, rule }) => used >= rule.limit);
  if (spent.length > 0) throw tooMany(Math.max(...spent.map(({ resetAt }) => resetAt)), now);
  for (const rule of rules("attempts", subjects)) {
    const decision = await counters.admit(rule, now, "local");
    if (decision?.refusedBy) throw tooMany(decision.retryAt, now);
  }

  if (await verifyPassword(password, user?.passwordHash)) return user;
  await Promise.all(failures.map((rule) => counters.admit(rule, now, "local")));
  return undefined;
}

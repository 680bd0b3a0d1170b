import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Api } from "../base/config/api.ts";
import { CREDENTIALS } from "../base/contracts/credentials.ts";
import { withoutSessionCookie } from "../base/http/cookies.ts";
import { header, type Incoming, toWebHeaders } from "../base/http/message.ts";
import { parseTarget } from "../base/http/paths.ts";
import { sha256 } from "../base/util/hash.ts";
import { SECOND } from "../base/util/time.ts";

const text = z.union([z.string(), z.number().transform(String)]).pipe(
  z
    .string()
    .min(1)
    .max(255)
    .refine((value) => value.isWellFormed() && !value.includes("\0"), "Must be text that can be stored"),
);
const optional = text.nullish().transform((value) => value ?? null);

const identitySchema = z.object({
  customer: text,
  // Only a label, so an odd one is no reason to refuse the call.
  name: optional.catch(null),
  plan: optional,
  user: optional,
});

export type CheckedIdentity = z.output<typeof identitySchema>;

/** Called if no cache knows the caller, and before anybody is asked. It may throw, or make the call wait. */
export type BeforeWaiting = () => Promise<void> | undefined;

/** Null for a caller who is not known. It rejects if `authenticate` fails or answers nonsense. */
export type Identify = (
  incoming: Incoming,
  origin: string,
  beforeWaiting?: BeforeWaiting,
) => Promise<CheckedIdentity | null>;

const PATIENCE_MS = 5 * SECOND;
const CACHE_MS = 10 * SECOND;

export function createIdentify({ authenticate, plans }: Api): Identify | null {
  function check(answer: unknown): CheckedIdentity | null {
    if (!answer) return null;
    const identity = identitySchema.parse(answer);
    if (identity.plan === null || Object.hasOwn(plans, identity.plan)) return identity;
    throw new Error(`authenticate named the plan "${identity.plan}", which the config lacks`);
  }

  if (authenticate === undefined) return null;
  if (typeof authenticate !== "function") return askUrl(authenticate, check);
  return async ({ method, target, headers }, origin, beforeWaiting) => {
    // No Request can have this method, so there is nothing to ask with.
    if (method === "TRACE") return null;
    await beforeWaiting?.();
    return new Promise((resolve, reject) => {
      const { path, search } = parseTarget(target);
      const request = new Request(origin + path + search, { method, headers: toWebHeaders(headers) });
      const answer = Promise.resolve(authenticate(request));
      const timer = setTimeout(() => reject(new Error("authenticate did not answer in time")), PATIENCE_MS);
      void answer
        .then(check)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  };
}

function askUrl(
  { url, headers: names }: { url: string; headers: string[] },
  check: (answer: unknown) => CheckedIdentity | null,
): Identify {
  // Calls that come together share one question, and a failure is not kept.
  const cache = new LRUCache<string, { identity: CheckedIdentity | null }, Headers>({
    max: 20_000,
    ttl: CACHE_MS,
    ignoreFetchAbort: true,
    async fetchMethod(_key, _stale, { context: headers }) {
      const response = await fetch(url, { headers, redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) });
      const body = await response.text();
      if (response.status === 401 || response.status === 403) return { identity: null };
      if (!response.ok) throw new Error(`authenticate answered ${response.status}`);
      return { identity: check(JSON.parse(body)) };
    },
  });
  return async ({ headers }, _origin, beforeWaiting) => {
    const credentials = Object.fromEntries(names.map((name) => [name, headers[name]]));
    if (credentials.cookie) credentials.cookie = withoutSessionCookie(header(headers, "cookie") ?? "");
    const cacheKey = sha256(JSON.stringify(credentials));
    if (!cache.has(cacheKey)) await beforeWaiting?.();
    const answer = await cache.fetch(cacheKey, { context: toWebHeaders(credentials) });
    return answer?.identity ?? null;
  };
}

/** The headers in which an API takes a credential. A function may read any, so for it null. */
export function credentialHeadersOf({ authenticate, contract }: Api): string[] | null {
  if (typeof authenticate === "function") return null;
  const names = authenticate?.headers ?? contract.credentials.map((place) => CREDENTIALS[place].header);
  return [...new Set(names)];
}

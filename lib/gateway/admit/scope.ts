import type { Route } from "../../base/config/route.ts";
import { Problem } from "../../base/contracts/problem.ts";
import type { Caller } from "../../domain/customers/caller.ts";
import type { Match } from "../../runtime/router/router.ts";

/** Refuses an API key with scopes unless they cover every route that the backend may take the call for. */
export async function assertInScope(caller: Caller, scopes: string[], match: Match): Promise<void> {
  const { route, params, otherReadings = [] } = match;
  const lacking = [...(route.startedBy ? [] : [route]), ...otherReadings].find(
    ({ scope, public: isPublic }) => !isPublic && !(scope !== undefined && scopes.includes(scope)),
  );
  if (lacking) throw outOfScope(lacking, scopes);

  // Undefined if there is no such job, which the route itself goes on to say.
  const starter = await route.startedBy?.(caller.customerId, params);
  if (starter === undefined || starter === caller.apiKeyId || caller.apiKey?.rolledFrom?.some((id) => id === starter))
    return;
  throw new Problem("forbidden", "An API key with scopes can reach only the jobs that it started.");
}

function outOfScope({ name, scope }: Route, scopes: string[]): Problem {
  const needed = scope === undefined ? "an API key without scopes" : `the scope ${scope}`;
  const held = scopes.length > 0 ? `only ${scopes.join(", ")}` : "an empty list of scopes";
  const detail = { required_scope: scope ?? null, scopes };
  return new Problem("forbidden", `${name} needs ${needed}, and this API key has ${held}.`, { detail });
}

import { canonical } from "../base/body/canonical.ts";
import { standard } from "../base/contracts/standard.ts";
import { type Incoming, isSafeMethod } from "../base/http/message.ts";
import { parseTarget } from "../base/http/paths.ts";
import { sha256 } from "../base/util/hash.ts";
import { maskSecrets } from "../base/util/mask.ts";
import type { ChangeActor } from "../domain/operators/changes/change.ts";
import type { OpsKey } from "../domain/operators/commands.ts";
import { keyIn } from "../gateway/admit/key.ts";
import { slowHash } from "./auth/passwords.ts";

export const sentKey = (incoming: Incoming) => keyIn(standard, incoming) ?? undefined;

/** A write's idempotency key, scoped to its actor, with the fingerprint of the request. */
export async function readOpsKey(incoming: Incoming, actor: ChangeActor, given: unknown): Promise<OpsKey | null> {
  const key = isSafeMethod(incoming.method) ? undefined : sentKey(incoming);
  if (key === undefined) return null;
  const hash = sha256(`${actor.id}\n${key}`);
  const input = canonical(given);
  const request = `${incoming.method} ${parseTarget(incoming.target).path}\n${input}`;
  // A quick hash of a request that holds a password would be a quick way to guess it.
  const holdsSecret = canonical(maskSecrets(given)) !== input;
  return { hash, fingerprint: holdsSecret ? await slowHash(request, hash) : sha256(request) };
}

import { credentialTime } from "../../base/clock.ts";
import { CREDENTIALS, secretsIn } from "../../base/contracts/credentials.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { publicOrigin } from "../../base/http/peer.ts";
import { statusOfApiKey } from "../../domain/customers/api-keys.ts";
import type { Caller } from "../../domain/customers/caller.ts";
import type { BeforeWaiting, Identify } from "../../runtime/identity.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { UNKNOWN } from "../../runtime/shares/resources.ts";
import { nodeIsStopping, unlessStopping } from "../../runtime/stopping.ts";
import { type Call, joinShare } from "../call.ts";

export const bearerToken = (authorization: string | undefined) => secretsIn({ authorization }, "bearer")[0];

export async function authenticate(runtime: Runtime, call: Call): Promise<Caller> {
  const { identify } = call.api;
  // Only a call that must wait to be known takes a place, so a flood of bad credentials refuses no caller that is cached.
  const whileUnknown = () => joinShare(call, UNKNOWN);
  const caller = await (identify
    ? byOwnCredentials(runtime, call, identify, whileUnknown)
    : byApiKey(runtime, call, whileUnknown));
  if (!caller.disabled) return caller;
  call.refused = caller;
  throw new Problem("unauthorized", "This account is disabled.");
}

async function byApiKey({ directory, clock }: Runtime, call: Call, beforeWaiting?: BeforeWaiting): Promise<Caller> {
  const { headers } = call.incoming;
  const { credentials } = call.api.contract;
  let refusal: string | undefined;
  // All are tried, because another header may carry a credential of the backend's own.
  for (const place of credentials) {
    for (const secret of secretsIn(headers, place)) {
      const found = await directory.byApiKey(call.api, secret, beforeWaiting);
      if (!found?.apiKey) {
        refusal ??= "This API key is not known to this API.";
        continue;
      }
      call.secret = secret;
      const status = statusOfApiKey(found.apiKey, credentialTime(clock));
      call.refused = status === "active" ? null : found;
      if (status === "active") return found;
      refusal = status === "revoked" ? "This API key has been revoked." : "This API key has expired.";
    }
  }
  const missing = () =>
    `No API key was sent. Send it as ${credentials.map((place) => CREDENTIALS[place].line("<key>")).join(" or ")}.`;
  throw new Problem("unauthorized", refusal ?? missing());
}

async function byOwnCredentials(runtime: Runtime, call: Call, identify: Identify, beforeWaiting: BeforeWaiting) {
  const { directory, logger } = runtime;
  let identity: Awaited<ReturnType<Identify>>;
  try {
    identity = await unlessStopping(
      runtime,
      identify(call.incoming, publicOrigin(call.incoming, call.config), beforeWaiting),
    );
  } catch (error) {
    if (runtime.stopping) throw nodeIsStopping();
    if (error instanceof Problem) throw error;
    logger.error({ request_id: call.id, err: error }, "authenticate failed");
    throw new Problem("unavailable", "Credentials cannot be checked right now. Retry shortly.");
  }
  if (!identity) throw new Problem("unauthorized", "The credential is missing or was not accepted.");
  return directory.byIdentity(call.api, identity);
}

/** A public route asks for no API key, but must still recognise one, to keep it from the upstream. */
export async function spotApiKey(runtime: Runtime, call: Call): Promise<void> {
  const { authorization, "x-api-key": apiKey } = call.incoming.headers;
  if (call.api.identify || !(authorization || apiKey)) return;
  await byApiKey(runtime, call).catch((error) => {
    if (!(error instanceof Problem)) throw error;
  });
  call.refused = null;
}

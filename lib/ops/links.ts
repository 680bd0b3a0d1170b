import { credentialTime } from "../base/clock.ts";
import { newCredential } from "../domain/operators/credentials.ts";
import type { Runtime } from "../runtime/runtime.ts";

type Issuer = Pick<Runtime, "store" | "clock">;

/** Whoever follows a sign-in link has no account, and goes by this name in the audit log. */
export const LINK_HOLDER = { name: "Demo admin", role: "admin" } as const;

/** The token goes in the fragment, which a browser sends to no server, so it reaches no log. */
async function issue({ store, clock }: Issuer, kind: "setup" | "link"): Promise<string> {
  const { row, secret } = newCredential(kind, LINK_HOLDER, credentialTime(clock));
  await store.write.insertCredential(row);
  return `/dashboard/${kind}#${secret}`;
}

/** The path of a page that creates the first account, for a day. Null once there is an account. */
export const setupLink = async (runtime: Issuer): Promise<string | null> =>
  (await runtime.store.read.hasUsers()) ? null : issue(runtime, "setup");

/** The path of a page that signs its visitor in as an admin, once and within a day. */
export const signInLink = (runtime: Issuer): Promise<string> => issue(runtime, "link");

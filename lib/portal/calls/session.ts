import { z } from "zod";
import type { Customer } from "../../../db/tables/index.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { text, timestamp } from "../../base/fields.ts";
import { sha256 } from "../../base/util/hash.ts";
import { iso } from "../../base/util/time.ts";
import { scopeSchema, scopesOf } from "../../domain/customers/api-keys.ts";
import { DEAD_PORTAL_LINK, newPortalSession } from "../../domain/customers/portal-sessions.ts";
import { sessionCookie } from "../../ops/auth/cookie.ts";
import type { HostedApi } from "../../runtime/runtime.ts";
import { defineCall } from "../call.ts";
import { portalCookie } from "../cookie.ts";
import { featuresOf } from "../features.ts";

const signedInSchema = z.object({
  customer: z.object({ id: z.string(), name: z.string() }),
  user: z.string().nullable(),
  expires_at: timestamp,
  api: z.object({
    name: z.string(),
    unit: z.union([z.literal("credits"), z.object({ currency: z.string(), decimals: z.int() })]),
    scopes: z.array(scopeSchema),
  }),
  features: z.object({ api_keys: z.boolean(), jobs: z.boolean(), webhooks: z.boolean() }),
  top_up_url: z.string().nullable(),
  reference_url: z.string().nullable(),
});

const topUpUrl = ({ portal }: HostedApi, { id, externalId }: Customer) =>
  portal?.topUpUrl
    ?.replaceAll("{customer_id}", id)
    .replaceAll("{external_id}", () => encodeURIComponent(externalId ?? "")) ?? null;

export const sessionCalls = [
  defineCall("GET /session", {
    role: "anyone",
    summary: "Say whose portal this is, and who is signed in",
    output: z.object({
      title: z.string(),
      logo: z.string().nullable(),
      color: z.string().nullable(),
      signed_in: signedInSchema.nullable(),
    }),
    handler({ runtime, api, customer, session }) {
      const { title = api.name, logo = null, color = null } = api.portal ?? {};
      const brand = { title, logo, color };
      if (!customer || !session) return { ...brand, signed_in: null };
      const signedIn = {
        customer,
        user: session.user,
        expires_at: iso(session.expiresAt),
        api: { name: api.name, unit: api.unit, scopes: scopesOf(api) },
        features: featuresOf(api),
        top_up_url: topUpUrl(api, customer),
        reference_url: runtime.config.reference ? `/reference/${api.name}` : null,
      };
      return { ...brand, signed_in: signedIn };
    },
  }),

  defineCall("POST /session", {
    role: "anyone",
    summary: "Exchange a link's token for the portal's cookie",
    action: "portal_session.create",
    input: z.strictObject({ token: text }),
    output: z.object({ expires_at: timestamp }),
    async handler({ runtime, api, input, incoming, headers, now, commit }) {
      // Checked on a reading lane first, so that a stranger's guesses cost no write.
      const lookup = { kind: "link", hash: sha256(input.token), api: api.name, now } as const;
      const link = (await runtime.store.read.findPortalSession(lookup))?.session;
      if (!link) throw new Problem("unauthorized", DEAD_PORTAL_LINK);
      const { row: session, ...cookie } = newPortalSession("session", link, now);
      await commit("redeemPortalLink", { linkId: link.id, session });
      headers.append("set-cookie", sessionCookie(portalCookie(api), incoming, runtime.config, cookie));
      return { expires_at: iso(session.expiresAt) };
    },
  }),

  defineCall("DELETE /session", {
    role: "anyone",
    summary: "Sign out",
    output: z.object({}),
    async handler({ runtime, api, session, incoming, headers, commit }) {
      if (session) await commit("endPortalSession", { id: session.id });
      headers.append("set-cookie", sessionCookie(portalCookie(api), incoming, runtime.config, null));
      return {};
    },
  }),
];

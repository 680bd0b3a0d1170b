import { z } from "zod";
import { Problem } from "../../base/contracts/problem.ts";
import { shownOnce, text, timestamp } from "../../base/fields.ts";
import type { Incoming } from "../../base/http/message.ts";
import { portalPath } from "../../base/http/paths.ts";
import { requestOrigin } from "../../base/http/peer.ts";
import { newPortalSession } from "../../domain/customers/portal-sessions.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { defineCall } from "../call.ts";
import { findCustomer } from "../find.ts";

/** Without `publicUrl`, the host that this call came to, on the port that customers use. */
function portalOrigin({ config, settings }: Runtime, incoming: Incoming): string {
  if (config.publicUrl) return config.publicUrl;
  const url = new URL(requestOrigin(incoming, config));
  if (settings.separateAdmin) url.port = `${settings.publicPort?.()}`;
  return url.origin;
}

export const portalLinkCalls = [
  defineCall("POST /customers/:id/portal-links", {
    role: "operator",
    summary: "Make a link that signs a customer in to its portal, once and within 15 minutes",
    action: "portal_link.create",
    status: 201,
    input: z.strictObject({ user: text.nullish().describe("Who it is for, as the audit log is to name them.") }),
    output: z.object({ id: z.string(), customer_id: z.string(), expires_at: timestamp, url: shownOnce }),
    async handler({ runtime, params, input: { user = null }, incoming, now, commit }) {
      const { id: customerId, api } = await findCustomer(runtime, params.id);
      if (!runtime.config.apis.some(({ name, portal }) => name === api && portal)) {
        throw new Problem("invalid_state", `The API ${api} has no portal. Give it portal: true in the config.`);
      }
      const { row: link, secret } = newPortalSession("link", { customerId, user }, now);
      // The secret goes in the fragment, which a browser sends to no server, so it reaches no log.
      const url = `${portalOrigin(runtime, incoming)}${portalPath(api)}/link#${secret}`;
      return commit("createPortalLink", { link }, { url });
    },
  }),

  defineCall("DELETE /customers/:id/portal-sessions", {
    role: "operator",
    summary: "Sign a customer out of its portal everywhere, and cancel its unused links",
    action: "portal_session.end",
    output: z.object({ customer_id: z.string() }),
    handler: ({ params, commit }) => commit("endPortalSessions", { customerId: params.id }),
  }),
];

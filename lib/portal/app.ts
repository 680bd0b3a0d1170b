import { Hono } from "hono";
import { Problem } from "../base/contracts/problem.ts";
import { portalPath } from "../base/http/paths.ts";
import { sha256 } from "../base/util/hash.ts";
import { portalActor } from "../domain/customers/portal-sessions.ts";
import { assertOwnOrigin, readSessionCookie } from "../ops/auth/cookie.ts";
import type { BaseContext } from "../ops/declare.ts";
import { type CallsEnv, type Exchange, mountCalls, route, runCall } from "../ops/serve.ts";
import type { HostedApi, Runtime } from "../runtime/runtime.ts";
import { UNKNOWN } from "../runtime/shares/resources.ts";
import { Ticket } from "../runtime/shares/ticket.ts";
import type { PortalCall, Visitor } from "./call.ts";
import { portalCookie } from "./cookie.ts";
import { admitVisitor } from "./limits.ts";
import { callsOf, PORTAL_CALLS } from "./table.ts";

const noSuchCall = () => new Problem("not_found", "This portal has no such call.");

/** The calls under /portal/<api>/api. They weigh on the node as their customer's calls to the API do. */
export function createPortalApp(runtime: Runtime): Hono<CallsEnv> {
  const app = new Hono<CallsEnv>({ strict: false });
  mountCalls(app, { runtime, path: `${portalPath(":api")}/api`, calls: PORTAL_CALLS }, async (call, exchange) => {
    const ticket = new Ticket(runtime.shares);
    try {
      ticket.enter();
      return await serve(call, exchange, ticket);
    } finally {
      ticket.leave();
    }
  });
  app.notFound(route(runtime, () => Promise.reject(noSuchCall())));
  return app;
}

async function serve(call: PortalCall, exchange: Exchange, ticket: Ticket): Promise<Response> {
  const { runtime, incoming, params } = exchange;
  if (runtime.stopping) throw new Problem("unavailable", "The portal is restarting. Try again shortly.");
  const api = runtime.config.apis.find(({ name, portal }) => portal && name === params.api);
  if (!api || !callsOf(api).includes(call)) throw noSuchCall();
  assertOwnOrigin(incoming, runtime.config);

  ticket.join(api.name, UNKNOWN);
  const visitor = await identify(exchange, api);
  if (!visitor && call.role !== "anyone") throw new Problem("unauthorized", "Your session has ended. Sign in again.");
  if (visitor) ticket.join(api.name, visitor.customer.id);
  if (visitor && call.role !== "anyone") await admitVisitor(runtime, visitor.customer.id, incoming);

  const added = { ...visitor, api, actor: visitor ? portalActor(visitor.customer, visitor.session) : null };
  // Parsing drops every field that the call does not declare.
  const handler = async (context: BaseContext) => call.output.parse(await call.handler(context));
  return runCall({ ...call, handler }, exchange, added);
}

/** Only the portal's own cookie counts: never an API key, nor an operator's token or session. */
async function identify({ runtime, incoming }: Exchange, api: HostedApi): Promise<Visitor | undefined> {
  const secret = readSessionCookie(portalCookie(api), incoming);
  if (!secret) return undefined;
  const lookup = { kind: "session", hash: sha256(secret), api: api.name, now: runtime.clock.now() } as const;
  return runtime.store.read.findPortalSession(lookup);
}

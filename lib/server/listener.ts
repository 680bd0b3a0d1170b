import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { Problem } from "../base/contracts/problem.ts";
import { fromNode, sendToNode } from "../base/http/node.ts";
import {
  isPage,
  isPortalPage,
  isUnder,
  OPS_PATH,
  parseTarget,
  portalAt,
  REFERENCE_PATH,
  type Target,
} from "../base/http/paths.ts";
import { apiAt } from "../gateway/call.ts";
import { handle } from "../gateway/pipeline.ts";
import { createOpsApp } from "../ops/app.ts";
import type { CallsEnv } from "../ops/serve.ts";
import { createPortalApp } from "../portal/app.ts";
import { createReferences } from "../reference/references.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { createGathering } from "./gather.ts";
import { paced } from "./pace.ts";
import { createPages } from "./pages.ts";

/** Whom a port serves. Health and the reference pages are on every port. */
export type Audience = "everyone" | "customers" | "operators";

/** Splits requests between the customers' APIs, the ops API, the portals and Next.js. Only pages pay for going through Next. */
export function createListeners(runtime: Runtime): (audience: Audience) => RequestListener {
  const references = createReferences(runtime);
  // Handlers expect the real Request and Response.
  const options = { overrideGlobalObjects: false };
  const listenerOf = (app: Hono<CallsEnv>) =>
    getRequestListener(
      (request, { incoming }) => app.fetch(request, { address: incoming.socket.remoteAddress }),
      options,
    );
  const ops = listenerOf(createOpsApp(runtime, references.openApi));
  const portalCalls = listenerOf(createPortalApp(runtime));
  const pages = createPages(references, runtime.logger);
  const portalPages = paced(pages);
  const openApi = getRequestListener(references.fetch, options);
  const reference = paced((request, response) =>
    (/\/(openapi\.json|client\.mjs)(\?|$)/.test(request.url ?? "") ? openApi : pages)(request, response),
  );

  const gather = createGathering();

  async function api(request: IncomingMessage, response: ServerResponse, target: Target, refusal?: Problem) {
    try {
      await gather();
      const answer = await handle(runtime, fromNode(request, response), target, refusal);
      if (runtime.stopping) answer.headers.connection = "close";
      sendToNode(answer, response);
    } catch (error) {
      runtime.logger.error({ err: error }, "An answer could not be sent");
      response.destroy();
    }
  }

  return (audience) => (request, response) => {
    const target = parseTarget(request.url ?? "/");
    const { path } = target;
    const { config } = runtime;
    const isOps = isUnder(path, OPS_PATH);
    const elsewhere = () =>
      api(request, response, target, new Problem("not_found", "This port does not serve that path."));

    if (isOps && audience === "customers" && path !== `${OPS_PATH}/health`) return elsewhere();
    if (isOps || isPage(path, config, audience !== "customers")) {
      request.url = path + target.search;
      return (isOps ? ops : isUnder(path, REFERENCE_PATH) ? reference : pages)(request, response);
    }
    if (audience !== "operators" && portalAt(config.apis, path)) {
      request.url = path + target.search;
      return (isPortalPage(path) ? portalPages : portalCalls)(request, response);
    }
    if (path === "/" && (audience === "operators" || !apiAt(config, path))) {
      const location = audience === "customers" ? config.reference && REFERENCE_PATH : "/dashboard";
      if (location) return response.writeHead(307, { location }).end();
    }
    return audience === "operators" ? elsewhere() : api(request, response, target);
  };
}

import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Problem } from "../base/contracts/problem.ts";
import { fromNode, sendToNode } from "../base/http/node.ts";
import { isPage, isUnder, OPS_PATH, parseTarget, type Target } from "../base/http/paths.ts";
import { apiAt } from "../gateway/call.ts";
import { handle } from "../gateway/pipeline.ts";
import { createOpsApp } from "../ops/app.ts";
import { createReferences } from "../reference/references.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { paced } from "./pace.ts";
import { createPages } from "./pages.ts";

/** Whom a port serves. Health and the reference pages are on every port. */
export type Audience = "everyone" | "customers" | "operators";

/** Splits requests between the customers' APIs, the ops API and Next.js. Only pages pay for going through Next. */
export function createListeners(runtime: Runtime): (audience: Audience) => RequestListener {
  const references = createReferences(runtime);
  const opsApp = createOpsApp(runtime, references.openApi);
  // Handlers expect the real Request and Response.
  const options = { overrideGlobalObjects: false };
  const ops = getRequestListener(
    (request, { incoming }) => opsApp.fetch(request, { address: incoming.socket.remoteAddress }),
    options,
  );
  const pages = createPages(references, runtime.logger);
  const openApi = getRequestListener(references.fetch, options);
  const reference = paced((request, response) =>
    (/\/openapi\.json(\?|$)/.test(request.url ?? "") ? openApi : pages)(request, response),
  );

  async function api(request: IncomingMessage, response: ServerResponse, target: Target, refusal?: Problem) {
    try {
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
    const isOps = isUnder(path, OPS_PATH);
    const isAdmin = isOps ? path !== `${OPS_PATH}/health` : isUnder(path, "/dashboard");
    const elsewhere = () =>
      api(request, response, target, new Problem("not_found", "This port does not serve that path."));

    if (isAdmin && audience === "customers") return elsewhere();
    if (isOps || isPage(path)) {
      request.url = path + target.search;
      return (isOps ? ops : isUnder(path, "/reference") ? reference : pages)(request, response);
    }
    if (path === "/" && (audience === "operators" || !apiAt(runtime.config, path))) {
      return response.writeHead(307, { location: audience === "customers" ? "/reference" : "/dashboard" }).end();
    }
    return audience === "operators" ? elsewhere() : api(request, response, target);
  };
}

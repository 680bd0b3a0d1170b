import { fromFetch, toResponse } from "../base/http/fetch.ts";
import { isUnder, OPS_PATH, parseTarget, portalAt, REFERENCE_PATH } from "../base/http/paths.ts";
import { handle } from "../gateway/pipeline.ts";
import { createOpsApp } from "../ops/app.ts";
import { createPortalApp } from "../portal/app.ts";
import { createReferences } from "../reference/references.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Gateway } from "./gateway.ts";
import { stopRuntime } from "./stop.ts";

export type Mounted = Omit<Gateway, "start">;

/** A running node as a `fetch` handler. */
export function mountRuntime(runtime: Runtime): Mounted {
  const references = createReferences(runtime);
  const ops = createOpsApp(runtime, references.openApi);
  const portal = createPortalApp(runtime);
  let closing: Promise<void> | undefined;
  return {
    async fetch(request) {
      const { pathname } = new URL(request.url);
      if (isUnder(pathname, OPS_PATH)) return ops.fetch(request);
      if (runtime.config.reference && isUnder(pathname, REFERENCE_PATH)) return references.fetch(request);
      if (portalAt(runtime.config.apis, pathname)) return portal.fetch(request);
      const incoming = fromFetch(request);
      return toResponse(await handle(runtime, incoming, parseTarget(incoming.target)), request.method);
    },
    close() {
      closing ??= stopRuntime(runtime);
      return closing;
    },
  };
}

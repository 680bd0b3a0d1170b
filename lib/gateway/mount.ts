import { fromFetch, toResponse } from "../http/fetch.ts";
import { isUnder, OPS_PATH, parseTarget } from "../http/paths.ts";
import { createOpsApp } from "../ops/app.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { stopRuntime } from "../runtime/start.ts";
import type { Gateway } from "./gateway.ts";
import { handle } from "./pipeline.ts";

export type Mounted = Omit<Gateway, "start">;

/** A running node as a `fetch` handler. */
export function mountRuntime(runtime: Runtime): Mounted {
  const ops = createOpsApp(runtime);
  let closing: Promise<void> | undefined;
  return {
    async fetch(request) {
      const { pathname } = new URL(request.url);
      if (isUnder(pathname, OPS_PATH)) return ops.fetch(request);
      if (isUnder(pathname, "/reference")) return runtime.references.fetch(request);
      const incoming = fromFetch(request);
      return toResponse(await handle(runtime, incoming, parseTarget(incoming.target)), request.method);
    },
    close() {
      closing ??= stopRuntime(runtime);
      return closing;
    },
  };
}

import { resolveConfig } from "../config/resolve.ts";
import type { OncegateConfig } from "../config/types.ts";
import { fromFetch, toResponse } from "../http/fetch.ts";
import { isUnder, OPS_PATH, parseTarget } from "../http/paths.ts";
import { createOpsApp } from "../ops/app.ts";
import type { GatewayOptions } from "../runtime/options.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { startRuntime, stopRuntime } from "../runtime/start.ts";
import { handle } from "./pipeline.ts";

export type { GatewayOptions };

export interface Gateway {
  /** Serves every API of the config, and the ops API. */
  fetch(request: Request): Promise<Response>;
  /** Stops new work, waits for what is running, and closes the store. */
  close(): Promise<void>;
}

/** The gateway as a `fetch` handler. It checks the config now, and touches nothing else until its first request. */
export function createGateway(config: OncegateConfig, options: GatewayOptions = {}): Gateway {
  const resolved = resolveConfig(config);
  let started: Promise<Gateway> | undefined;
  return {
    async fetch(request) {
      started ??= startRuntime(resolved, options).then(mountRuntime, (error) => {
        // The next request tries again: the database may be up by then.
        started = undefined;
        throw error;
      });
      return (await started).fetch(request);
    },
    async close() {
      await (await started?.catch(() => undefined))?.close();
    },
  };
}

export function mountRuntime(runtime: Runtime): Gateway {
  const ops = createOpsApp(runtime);
  let closing: Promise<void> | undefined;
  return {
    async fetch(request) {
      if (isUnder(new URL(request.url).pathname, OPS_PATH)) return ops.fetch(request);
      const incoming = fromFetch(request);
      return toResponse(await handle(runtime, incoming, parseTarget(incoming.target)), request.method);
    },
    close() {
      closing ??= stopRuntime(runtime);
      return closing;
    },
  };
}

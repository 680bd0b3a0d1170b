import { resolveConfig } from "../base/config/resolve.ts";
import type { OncegateConfig } from "../base/config/types.ts";
import { Problem } from "../base/contracts/problem.ts";
import { renderProblem } from "../base/contracts/render.ts";
import { standard } from "../base/contracts/standard.ts";
import { toResponse } from "../base/http/fetch.ts";
import { createLogger } from "../base/logger.ts";
import { newId } from "../base/util/ids.ts";
import { createReferences } from "../reference/references.ts";
import { shared } from "../reference/shared.ts";
import type { GatewayOptions } from "../runtime/options.ts";
import { type Mounted, mountRuntime } from "./mount.ts";
import { startRuntime } from "./start.ts";

export type { GatewayOptions };

export interface Gateway {
  /** Serves every API of the config, their reference, and the ops API. */
  fetch(request: Request): Promise<Response>;
  /** Opens the store and starts the background work, which the first request otherwise does. */
  start(): Promise<void>;
  /** Stops new work, waits for what is running, and closes the store. */
  close(): Promise<void>;
}

/** The gateway as a `fetch` handler. It checks the config now, and touches nothing else until its first request. */
export function createGateway(config: OncegateConfig, options: GatewayOptions = {}): Gateway {
  const resolved = resolveConfig(config);
  let started: Promise<Mounted> | undefined;
  function start(): Promise<Mounted> {
    started ??= startRuntime(resolved, { ...options, serving: true }).then(
      (runtime) => {
        shared.oncegateReferences = createReferences(runtime);
        return mountRuntime(runtime);
      },
      (error) => {
        // The next request tries again: the database may be up by then.
        started = undefined;
        throw error;
      },
    );
    return started;
  }
  return {
    fetch: (request) =>
      start().then(
        (mounted) => mounted.fetch(request),
        (error) => notStarted(request, error, options),
      ),
    start: async () => void (await start()),
    async close() {
      await (await started?.catch(() => undefined))?.close();
    },
  };
}

function notStarted(request: Request, error: Error, { logger = createLogger() }: GatewayOptions): Response {
  const requestId = newId("req", Date.now());
  logger.error({ request_id: requestId, cause: error.message }, "Oncegate could not start");
  const answer = renderProblem(standard, new Problem("unavailable"), { requestId, referenceUrl: null });
  answer.headers["x-request-id"] = requestId;
  return toResponse(answer, request.method);
}

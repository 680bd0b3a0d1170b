import { Hono } from "hono";
import type { Runtime } from "../runtime/runtime.ts";

/** What the listener knows of the socket. Through a plain `fetch` handler there is none. */
export type OpsEnv = { Bindings: { address?: string | null } | undefined };

/** Everything under /api/ops. */
export function createOpsApp(_runtime: Runtime): Hono<OpsEnv> {
  return new Hono<OpsEnv>();
}

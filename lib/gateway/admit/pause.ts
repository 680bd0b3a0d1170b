import { Problem } from "../../base/contracts/problem.ts";
import { findPause } from "../../domain/system/pauses.ts";
import type { CallWork } from "../work.ts";

const RETRY_AFTER_SECONDS = 5;

/** The error for new work on a route that is paused, or null. */
export function refusalIfPaused({ runtime, call, route }: CallWork): Problem | null {
  const { pauses } = runtime.directory;
  const pause = pauses.length > 0 && findPause(pauses, call.api.name, route);
  if (!pause) return null;
  const options = { detail: { pause_id: pause.id }, retryAfterSeconds: RETRY_AFTER_SECONDS };
  return new Problem("unavailable", pause.message, options);
}

import type { StoredBody } from "../../../db/large-body.ts";
import type { Effects } from "../operations/transitions.ts";
import type { Failure } from "./lifecycle.ts";

export interface Completion {
  /** A JSON text. */
  result: StoredBody;
  effects: Effects;
}

export type AttemptEnding =
  | Completion
  /** `waitMs` is the least time until the next attempt, whatever the job's own schedule says. */
  | (Failure & { waitMs?: number })
  | "interrupted"
  /** This node could not begin it, and another may be able to. */
  | "declined";

export const isCompletion = (ending: AttemptEnding): ending is Completion =>
  typeof ending === "object" && "result" in ending;

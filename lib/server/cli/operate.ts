import { userInfo } from "node:os";
import type { z } from "zod";
import { SetupError } from "../../base/config/resolve.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { createWriter } from "../../ops/commit.ts";
import type { Runtime } from "../../runtime/runtime.ts";

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an ID that has no name.
    return "unknown";
  }
}

/** Makes changes as the ops API does, audit row included. Whoever can open the store counts as an admin. */
export function commitAs(runtime: Pick<Runtime, "store" | "directory" | "clock">, action: string) {
  const actor = { id: "cli", name: `CLI (${systemUser()})`, role: "admin" } as const;
  return createWriter(runtime, { actor, action }).commit;
}

/** A refusal is the user's to put right, so it is shown without a stack trace. */
export function explainRefusal(error: unknown): never {
  if (!(error instanceof Problem)) throw error;
  throw new SetupError(error.options.fields ? `--${error.message}.` : error.message);
}

/** Checks flags by the ops API's own rules. */
export function checkFlags<Schema extends z.ZodType>(schema: Schema, flags: object): z.output<Schema> {
  const result = schema.safeParse(flags);
  if (result.success) return result.data;
  const flagOf = (path: PropertyKey[]) => String(path[0]).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new SetupError(result.error.issues.map(({ path, message }) => `--${flagOf(path)}: ${message}.`).join("\n"));
}

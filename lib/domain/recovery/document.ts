import { z } from "zod";
import type { Operation } from "../../../db/tables/index.ts";
import { FINDINGS } from "../../../db/tables/recovery.ts";
import { timestamp } from "../../base/fields.ts";
import { iso, isoOrNull } from "../../base/util/time.ts";
import { latestEntry } from "./log.ts";

export const recoverySchema = z
  .object({
    next_ask_at: timestamp.nullable(),
    log: z
      .array(
        z.object({
          attempt: z.int(),
          finding: z.enum(FINDINGS).describe("`too_early` is a `not_run` that could not be believed yet."),
          detail: z.string().nullable().describe("An answer's status, or what went wrong."),
          times: z.int().describe("How many asks in a row found this."),
          first_at: timestamp,
          last_at: timestamp,
          node: z.string(),
        }),
      )
      .describe("The latest ten, oldest first."),
  })
  .nullable()
  .describe("What the route's `recover` said. Null if it has not been asked.");

export function recoveryDocument(
  operation: Pick<Operation, "recovery" | "askAt" | "attempts" | "state">,
): z.output<typeof recoverySchema> {
  const { recovery, askAt, state } = operation;
  if (!recovery) return null;
  const goesOn = state === "held" && latestEntry(operation)?.finding !== "no_request";
  return {
    next_ask_at: isoOrNull(goesOn ? askAt : null),
    log: recovery.log.map(({ firstAt, lastAt, ...entry }) => ({
      ...entry,
      first_at: iso(firstAt),
      last_at: iso(lastAt),
    })),
  };
}

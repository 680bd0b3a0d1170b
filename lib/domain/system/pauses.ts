import { z } from "zod";
import type { Row } from "../../../db/tables/index.ts";
import { timestamp } from "../../base/fields.ts";
import { iso } from "../../base/util/time.ts";

export type Pause = Row<"pauses">;

/**
 * The pause that holds a route up: its own, or else its API's. An API's pause spares the builtins, so that customers can
 * still poll their jobs and read their accounts.
 */
export function findPause(pauses: Pause[], api: string, route: { name: string; builtin?: boolean }): Pause | undefined {
  const ofApi = pauses.filter((pause) => pause.api === api);
  return ofApi.find((pause) => pause.route === route.name) ?? ofApi.find((pause) => !pause.route && !route.builtin);
}

export const pauseSchema = z.object({
  id: z.string(),
  api: z.string(),
  route: z.string().nullable().describe("Null for the whole API."),
  message: z.string().describe("What callers are told."),
  created_at: timestamp,
});

export const pauseDocument = ({ id, api, route, message, createdAt }: Pause): z.output<typeof pauseSchema> => ({
  id,
  api,
  route: route || null,
  message,
  created_at: iso(createdAt),
});

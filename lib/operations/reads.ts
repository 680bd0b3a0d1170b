import { expiredOperations, lapsedOperations } from "../../db/queries/operations.ts";
import type { Queries } from "../../db/session.ts";

/** Candidates for the sweeper, whose commands look again under the lock. */
export async function overdue(q: Queries, { now, limit }: { now: number; limit: number }) {
  return { lapsed: await lapsedOperations(q, now, limit), expired: await expiredOperations(q, now, limit) };
}

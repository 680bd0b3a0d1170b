import { listAttention, oldestReports } from "../../../db/queries/attention.ts";
import type { Queries } from "../../../db/session.ts";

export { dueAlerts } from "../../../db/queries/alerts.ts";

/** The list, and whether commands have reported anything that is not on it yet. */
export const readAttention = async (q: Queries) => ({
  items: await listAttention(q),
  behind: (await oldestReports(q, 1)).length > 0,
});

import {
  deleteAttention,
  deleteReports,
  listAttention,
  oldestReports,
  saveAttention,
} from "../../../db/queries/attention.ts";
import { readSetting, takeLock, writeSetting } from "../../../db/queries/settings.ts";
import type { Queries } from "../../../db/session.ts";
import { announce } from "./announce.ts";
import { applyNews, type News } from "./list.ts";

export { deleteAlert, leaseAlert, postponeAlert, pruneAlerts } from "../../../db/queries/alerts.ts";

const REPORTS_AT_ONCE = 1000;
/** Longer than any count takes. A stored time that is further ahead than this came from a wrong clock. */
const OVERTAKEN_MS = 60_000;

/**
 * Brings the list up to date with one node's news and with what commands have reported. Each item that joins or leaves
 * it gets its alert in the same commit, which is why all nodes together send one. True if more reports are waiting.
 */
export async function updateAttention(q: Queries, news: News): Promise<boolean> {
  await takeLock(q, "attention");
  const reports = await oldestReports(q, REPORTS_AT_ONCE);
  const reportIds = reports.map(({ id }) => id);
  if (reports.length > 0) await deleteReports(q, reportIds);

  const counts = news.counts && (await isLatestCount(q, news.now)) ? news.counts : null;
  const before = await listAttention(q);
  const after = applyNews(before, { ...news, counts, events: [...reports, ...news.events] });

  for (const item of before) {
    if (after.some(({ id }) => id === item.id)) continue;
    await deleteAttention(q, item.id);
    await announce(q, item, "cleared", news.now);
  }
  for (const item of after) {
    if (!before.includes(item)) await saveAttention(q, item);
    if (!before.some(({ id }) => id === item.id)) await announce(q, item, "appeared", news.now);
  }
  return reports.length === REPORTS_AT_ONCE;
}

/** A slow node's count must not undo a later one, or an item would clear and return with an alert each time. */
async function isLatestCount(q: Queries, countedAt: number): Promise<boolean> {
  const lead = Number((await readSetting(q, "attention:counted_at")) ?? 0) - countedAt;
  if (lead > 0 && lead < OVERTAKEN_MS) return false;
  await writeSetting(q, "attention:counted_at", String(countedAt));
  return true;
}

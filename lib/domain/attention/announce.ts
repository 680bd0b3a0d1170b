import { latestAlertTime } from "../../../db/queries/alerts.ts";
import type { Queries } from "../../../db/session.ts";
import { attentionDocument } from "./document.ts";
import type { Item } from "./list.ts";
import { groupOf, queueAlert } from "./report.ts";

/** Queues the alert for an item that has joined or left the list. */
export async function announce(q: Queries, item: Item, change: "appeared" | "cleared" | "dismissed", now: number) {
  // A detail that quotes a customer stays here, where erasure can reach it.
  const data = attentionDocument({ ...item, detail: item.customerId ? null : item.detail });
  const headline = data.api ? `${data.api}: ${data.title}.` : `${data.title}.`;
  const text = {
    appeared: [headline, data.advice, data.detail].filter(Boolean).join(" "),
    cleared: `Cleared: ${headline}`,
    dismissed: `Dismissed: ${headline}`,
  }[change];
  const type = change === "appeared" ? item.type : `${item.type}.cleared`;
  const series = groupOf(item);
  // Nodes' clocks differ a little, and an alert must not sort before the one that it follows.
  const at = Math.max(now, (await latestAlertTime(q, series)) + 1);
  queueAlert(q, { type, text, data, series }, at);
}

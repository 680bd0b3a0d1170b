import type { Queries } from "../../../db/session.ts";
import { attentionDocument } from "./document.ts";
import type { Item } from "./list.ts";
import { queueAlert } from "./report.ts";

/** Queues the alert for an item that has joined or left the list. */
export function announce(q: Queries, item: Item, change: "appeared" | "cleared" | "dismissed", now: number): void {
  const data = attentionDocument(item);
  const headline = data.api ? `${data.api}: ${data.title}.` : `${data.title}.`;
  const text = {
    appeared: [headline, data.advice, data.detail].filter(Boolean).join(" "),
    cleared: `Cleared: ${headline}`,
    dismissed: `Dismissed: ${headline}`,
  }[change];
  const type = change === "appeared" ? item.type : `${item.type}.cleared`;
  queueAlert(q, { type, text, data, customerId: item.customerId }, now);
}

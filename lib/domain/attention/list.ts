import type { Row } from "../../../db/tables/index.ts";
import { MINUTE } from "../../base/util/time.ts";
import { groupOf, type Report } from "./report.ts";
import { describeType } from "./types.ts";

export type Item = Row<"attention">;

/** What one node has to tell the list. */
export interface News {
  node: string;
  now: number;
  events: Report[];
  /** All that the node observes now. What it observed before, and is not here, has ended. */
  conditions: Report[];
  /** Every count above 0, or null if the node has not counted. */
  counts: Report[] | null;
}

/** A node that has not repeated a condition for this long has stopped, and no longer keeps it on the list. */
export const SILENCE_MS = MINUTE / 2;
/** Past this many items of one event type, further subjects share one item. */
export const MAX_SUBJECTS = 50;

/** The list as it is after the news. An item that did not change is the same object. */
export function applyNews(before: Item[], { node, now, events, conditions, counts }: News): Item[] {
  const items = new Map(before.map((item) => [groupOf(item), item]));

  function put(report: Report, changes: (item?: Item) => Partial<Item>) {
    const item = items.get(groupOf(report));
    const { id, firstAt, nodes } = item ?? { id: report.id, firstAt: report.lastAt, nodes: {} };
    items.set(groupOf(report), { ...report, id, firstAt, nodes, ...changes(item) });
  }

  function hasRoomFor(report: Report) {
    if (items.has(groupOf(report))) return true;
    return [...items.values()].filter(({ type }) => type === report.type).length < MAX_SUBJECTS;
  }

  for (const event of events) {
    put(hasRoomFor(event) ? event : { ...event, subject: "" }, (item) => ({ count: (item?.count ?? 0) + event.count }));
  }
  for (const condition of conditions) put(condition, (item) => ({ nodes: { ...item?.nodes, [node]: now } }));
  for (const count of counts ?? []) if (items.get(groupOf(count))?.count !== count.count) put(count, () => ({}));

  const current = new Set([...conditions, ...(counts ?? [])].map(groupOf));
  return [...items.values()].flatMap((item) => {
    const { kind } = describeType(item.type);
    const stands = current.has(groupOf(item));
    if (kind === "event") return [item];
    if (kind === "count") return stands || !counts ? [item] : [];

    const observers = Object.entries(item.nodes).filter(([name, at]) =>
      name === node ? stands : now - at < SILENCE_MS,
    );
    if (observers.length === 0) return [];
    return observers.length === Object.keys(item.nodes).length
      ? [item]
      : [{ ...item, nodes: Object.fromEntries(observers) }];
  });
}

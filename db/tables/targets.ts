import type { Kit } from "../kit.ts";

/** `down`: it fails its probe. `failing`: it gets calls, and answers most with an error. */
export const TARGET_STATES = ["up", "failing", "down"] as const;
export type TargetState = (typeof TARGET_STATES)[number];

export function targetTables({ table, text, integer, index }: Kit) {
  return {
    /** The latest changes in the state of each URL of an upstream, as the first node to notice saw them. */
    targetChanges: table(
      "target_changes",
      {
        id: text().primaryKey(),
        api: text().notNull(),
        url: text().notNull(),
        state: text<TargetState>().notNull(),
        reason: text(),
        node: text().notNull(),
        at: integer().notNull(),
      },
      (t) => [index("target_changes_by_target").on(t.api, t.url, t.id)],
    ),
  };
}

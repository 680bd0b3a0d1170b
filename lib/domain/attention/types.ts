/**
 * Everything that can need attention. This file imports nothing, so a page can load it.
 *
 * - An `event` happened. Its item counts how often, and stays until an operator dismisses it.
 * - A `condition` is something that a node observes. Its item goes when no node sees it any more.
 * - A `count` is a condition that the store's own rows show. Its item goes when the count is 0.
 */
export type AttentionKind = "event" | "condition" | "count";

interface Description {
  kind: AttentionKind;
  severity: "error" | "warning";
  title(item: { count: number; subject: string }): string;
  /** What it means, or what to do. */
  advice: string;
}

const some = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;
const on = (route: string) => (route ? ` on ${route}` : "");

export const ATTENTION = {
  "keys.held": {
    kind: "count",
    severity: "error",
    title: ({ count }) => some(count, "held idempotency key"),
    advice: "The work may or may not have run. Retries are refused until you resolve it.",
  },
  "jobs.failed": {
    kind: "count",
    severity: "error",
    title: ({ count }) => some(count, "failed job"),
    advice: "In the last 24 hours. Nothing was charged.",
  },
  "customers.limited": {
    kind: "count",
    severity: "warning",
    title: ({ count }) => `${some(count, "customer")} at a rate limit`,
    advice: "Calls were refused in the last few minutes.",
  },
  "deliveries.failed": {
    kind: "count",
    severity: "error",
    title: ({ count }) => some(count, "failed webhook delivery", "failed webhook deliveries"),
    advice: "In the last 24 hours, with no attempts left.",
  },
  "deliveries.retrying": {
    kind: "count",
    severity: "warning",
    title: ({ count }) => `${some(count, "webhook delivery is", "webhook deliveries are")} failing`,
    advice: "Oncegate will try the receiver again.",
  },

  "upstream.down": {
    kind: "condition",
    severity: "error",
    title: ({ subject }) => `The backend ${subject} is down`,
    advice: "It fails its probe, and gets no calls until it passes.",
  },
  "upstream.failing": {
    kind: "condition",
    severity: "error",
    title: ({ subject }) => `The backend ${subject} is failing`,
    advice: "It answers most calls with an error. Look at its own log.",
  },
  "clock.jumped": {
    kind: "event",
    severity: "error",
    title: () => "The clock jumped",
    advice: "Nothing expires or changes month until the new time has held for ten minutes. Check that it is right.",
  },
  "config.refused": {
    kind: "condition",
    severity: "error",
    title: () => "A changed config was refused",
    advice: "The config from before is still in force. Correct the file, and reload.",
  },
  "alerts.failing": {
    kind: "count",
    severity: "warning",
    title: () => "Alerts are not being delivered",
    advice: "They are kept and sent again. Check the receiver at alerts.url.",
  },

  "charge.uncollected": {
    kind: "event",
    severity: "warning",
    title: ({ count, subject }) => `${some(count, "call")}${on(subject)} cost more than could be charged`,
    advice: "The rest is never charged later. A higher estimate reserves enough.",
  },
  "charge.misreported": {
    kind: "event",
    severity: "warning",
    title: ({ count, subject }) => `${some(count, "charge report")}${on(subject)} could not be used`,
    advice: "A report must be a number from 0 to the route's price.",
  },
  "usage.unreadable": {
    kind: "event",
    severity: "warning",
    title: ({ count, subject }) => `The meter could not read all of ${some(count, "answer")}${on(subject)}`,
    advice: "The answers were not affected, but their charges may be wrong.",
  },
  "usage.invalid": {
    kind: "event",
    severity: "warning",
    title: ({ count, subject }) => `${some(count, "call")}${on(subject)} reported usage that was left out`,
    advice: "A quantity must be a number of at least 0, and have a rate. The other quantities were charged.",
  },
  "usage.estimated": {
    kind: "event",
    severity: "warning",
    title: ({ count, subject }) => `${some(count, "call")}${on(subject)} reported no usage`,
    advice: "An estimate was charged in its place.",
  },
  "usage.large": {
    kind: "event",
    severity: "warning",
    title: ({ count, subject }) => `${some(count, "call")}${on(subject)} cost over a thousand times the estimate`,
    advice: "That was charged. Refund it if the report was a mistake.",
  },
  "quota.misreported": {
    kind: "event",
    severity: "warning",
    title: ({ count, subject }) => `${some(count, "quota report")}${on(subject)} could not be used`,
    advice: "A report must be a whole number, for a quota of the caller's plan that has no counts.",
  },
  "store.uncompacted": {
    kind: "event",
    severity: "warning",
    title: () => "Erased text may remain in the SQLite file's free space",
    advice: "The file is too large to compact while calls wait. Stop the node, and run oncegate compact.",
  },
  "store.rejected": {
    kind: "event",
    severity: "error",
    title: ({ count, subject }) => `The store rejected ${some(count, "write")}${subject && ` (${subject})`}`,
    advice: "Trying again would not help, so each was given up. Nothing else was affected.",
  },
} satisfies Record<string, Description>;

export type AttentionType = keyof typeof ATTENTION;
type TypeOfKind<Kind extends AttentionKind> = {
  [Type in AttentionType]: (typeof ATTENTION)[Type]["kind"] extends Kind ? Type : never;
}[AttentionType];
export type EventType = TypeOfKind<"event">;
export type ConditionType = TypeOfKind<"condition">;
export type CountType = TypeOfKind<"count">;

export const ATTENTION_TYPES = Object.keys(ATTENTION) as AttentionType[];

/** A stored item may come from a newer node, whose types this one doesn't know. */
export const describeType = (type: string): Description =>
  ATTENTION[type as AttentionType] ?? { kind: "event", severity: "warning", title: () => type, advice: "" };

import type { Kit } from "../kit.ts";

export function attentionTables({ table, text, integer, json, index, uniqueIndex }: Kit) {
  /** What is wrong, with its latest example. An empty `api` means the whole gateway. */
  const finding = () => ({
    id: text().primaryKey(),
    type: text().notNull(),
    api: text().notNull(),
    subject: text().notNull(),
    count: integer().notNull(),
    detail: text(),
    customerId: text(),
    requestId: text(),
    lastAt: integer().notNull(),
  });

  return {
    /** "Needs attention". Only `updateAttention` and a dismissal write it, under a lock of its own. */
    attention: table(
      "attention",
      {
        ...finding(),
        firstAt: integer().notNull(),
        /** For a condition that nodes observe: each node that sees it, and when it last said so. */
        nodes: json<Record<string, number>>().notNull(),
      },
      (t) => [uniqueIndex("attention_by_subject").on(t.type, t.api, t.subject)],
    ),

    /**
     * What commands have reported, until it is moved to `attention`. Each report is a new row, because two nodes that
     * added to one row would wait for each other while they hold their customers' locks.
     */
    attentionReports: table("attention_reports", finding()),

    /** Alerts that the receiver has not yet accepted. */
    alerts: table(
      "alerts",
      {
        id: text().primaryKey(),
        /** Alerts of one series are sent in the order of their IDs. */
        series: text().notNull(),
        customerId: text(),
        /** The JSON to send. */
        body: text().notNull(),
        createdAt: integer().notNull(),
        failures: integer().notNull(),
        /** Why the last attempt failed. */
        error: text(),
        /** When the next attempt is due; while a node is sending it, when another may take over. */
        runAt: integer().notNull(),
      },
      (t) => [index("alerts_by_turn").on(t.runAt), index("alerts_by_series").on(t.series, t.id)],
    ),
  };
}

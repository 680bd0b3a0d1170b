import { sql } from "drizzle-orm";
import type { Kit } from "../kit.ts";
import type { Difference, LoggedError, Outcome } from "../vocabulary.ts";

/** Traffic is summed over each of these, longest first, so that a long chart reads few rows. */
export const TRAFFIC_PERIODS = [
  { table: "trafficDays", ms: 86_400_000 },
  { table: "trafficHours", ms: 3_600_000 },
  { table: "traffic", ms: 60_000 },
] as const;

export function logTables({ table, text, integer, json, index, primaryKey }: Kit) {
  /**
   * The sums of all calls, those of a flood too. Each node adds to rows of its own, so that two never wait for each
   * other. An empty `api` or `route` means that none matched.
   */
  const traffic = (name: string) =>
    table(
      name,
      {
        /** In an hour's or a day's row, its first minute. */
        minute: integer().notNull(),
        node: text().notNull(),
        api: text().notNull(),
        route: text().notNull(),
        outcome: text<Outcome>().notNull(),
        status: integer().notNull(),
        /** One of LATENCY_BOUNDS_MS. */
        latencyBoundMs: integer().notNull(),
        calls: integer().notNull(),
        durationMs: integer().notNull(),
        /** For replays, the charges avoided. */
        price: integer().notNull(),
        /** Calls that got no row in the request log. */
        unlogged: integer().notNull(),
      },
      (t) => [primaryKey({ columns: [t.minute, t.node, t.api, t.route, t.outcome, t.status, t.latencyBoundMs] })],
    );

  return {
    /** IDs sort by time, so a range of IDs is a range of time. What a request was charged is in the ledger. */
    requests: table(
      "requests",
      {
        id: text().primaryKey(),
        at: integer().notNull(),
        api: text(),
        customerId: text(),
        apiKeyId: text(),
        address: text(),
        method: text().notNull(),
        /** Path and query, with the mount; secret-looking query values are masked. */
        target: text().notNull(),
        route: text(),
        status: integer().notNull(),
        outcome: text<Outcome>().notNull(),
        durationMs: integer().notNull(),
        key: text(),
        operationId: text(),
        /** What the route asks for this request, whether or not it was charged. */
        price: integer().notNull(),
        pool: text(),
        poolLimit: integer(),
        poolUsed: integer(),
        error: json<LoggedError>(),
        diff: json<Difference[]>(),
      },
      (t) => [
        index("requests_by_customer").on(t.customerId, t.id),
        index("requests_by_operation").on(t.operationId).where(sql`operation_id is not null`),
        // Most calls succeed, and pay for none of these. A query must repeat the condition, as a literal.
        index("requests_by_rare_outcome").on(t.outcome, t.id).where(sql`outcome <> 'executed'`),
        index("requests_by_rare_status").on(t.status, t.id).where(sql`status >= 300`),
        index("requests_by_failure").on(t.customerId, t.id, t.status).where(sql`status >= 400`),
      ],
    ),

    traffic: traffic("traffic"),
    trafficHours: traffic("traffic_hours"),
    trafficDays: traffic("traffic_days"),

    /** Limit decisions per minute. `apiKeyId` is empty for a caller whom `authenticate` identified. */
    usage: table(
      "usage",
      {
        minute: integer().notNull(),
        node: text().notNull(),
        customerId: text().notNull(),
        apiKeyId: text().notNull(),
        pool: text().notNull(),
        admitted: integer().notNull(),
        windowRefusals: integer().notNull(),
        burstRefusals: integer().notNull(),
      },
      (t) => [
        primaryKey({ columns: [t.minute, t.node, t.customerId, t.apiKeyId, t.pool] }),
        // Each holds all that its charts need, since a month of their rows lies scattered over the whole table.
        // With `admitted` last, SQLite would read the whole of the first to spare itself sorting one minute's rows.
        index("usage_by_customer").on(t.customerId, t.minute, t.admitted, t.apiKeyId, t.pool),
        index("usage_refusals")
          .on(t.minute, t.customerId, t.apiKeyId, t.pool, t.windowRefusals, t.burstRefusals)
          .where(sql`window_refusals + burst_refusals > 0`),
      ],
    ),
  };
}

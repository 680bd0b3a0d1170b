import { sql } from "drizzle-orm";
import type { Kit } from "../kit.ts";
import type { LargeBody } from "../large-body.ts";
import type { DeliveryStatus, DeliveryType, WebhookEvent } from "../vocabulary.ts";

export interface DeliveryAttempt {
  number: number;
  node: string;
  startedAt: number;
  durationMs: number;
  /** Null if no answer came. */
  status: number | null;
  /** Null for a success. */
  error: string | null;
  /** The start of the receiver's answer. */
  answer: string;
}

export function webhookTables({ table, text, integer, json, body, index }: Kit) {
  return {
    webhookEndpoints: table(
      "webhook_endpoints",
      {
        id: text().primaryKey(),
        customerId: text().notNull(),
        url: text().notNull(),
        events: json<WebhookEvent[]>().notNull(),
        /** Kept as it is, since every delivery is signed with it. */
        secret: text().notNull(),
        createdAt: integer().notNull(),
        disabledAt: integer(),
        /** The secret before the last roll, which signs too until then. */
        previous: json<{ secret: string; until: number }>(),
      },
      (t) => [index("webhook_endpoints_by_customer").on(t.customerId, t.id)],
    ),

    /** The bytes to send, once for all endpoints. The job itself may change or expire before they are delivered. */
    webhookEvents: table(
      "webhook_events",
      {
        id: text().primaryKey(),
        body: text().notNull(),
        /** A job's, to be put in where the body has a null `result`. */
        largeResult: body<LargeBody>(),
        customerId: text(),
      },
      (t) => [
        index("webhook_events_by_customer").on(t.customerId),
        index("webhook_events_by_result").on(t.largeResult).where(sql`large_result is not null`),
      ],
    ),

    /** One event on its way to one endpoint. Its ID has the event's time. */
    webhookDeliveries: table(
      "webhook_deliveries",
      {
        id: text().primaryKey(),
        eventId: text().notNull(),
        type: text<DeliveryType>().notNull(),
        /** Empty for an event that is about the account. */
        jobId: text().notNull(),
        api: text().notNull(),
        customerId: text().notNull(),
        endpointId: text().notNull(),
        /** The endpoint's, which may be deleted. */
        url: text().notNull(),
        bytes: integer().notNull(),
        status: text<DeliveryStatus>().notNull(),
        attempts: integer().notNull(),
        /** Failed attempts since it was made or resent: its place in the back-off schedule. */
        failures: integer().notNull(),
        fence: integer().notNull(),
        /** When the next attempt is due; while sending, when the lease ends. Null once it is over. */
        runAt: integer(),
        createdAt: integer().notNull(),
        updatedAt: integer().notNull(),
        attemptLog: json<DeliveryAttempt[]>().notNull(),
      },
      (t) => [
        index("webhook_deliveries_by_turn").on(t.endpointId, t.runAt).where(sql`run_at is not null`),
        index("webhook_deliveries_by_time").on(t.runAt, t.endpointId).where(sql`run_at is not null`),
        index("webhook_deliveries_by_customer").on(t.customerId, t.id),
        index("webhook_deliveries_by_endpoint").on(t.endpointId, t.id),
        index("webhook_deliveries_by_status").on(t.status, t.id),
        index("webhook_deliveries_by_job").on(t.jobId),
      ],
    ),
  };
}

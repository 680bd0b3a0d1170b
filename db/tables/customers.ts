import { sql } from "drizzle-orm";
import type { Kit } from "../kit.ts";

/** An operator's limits for one customer, which win over the plan's. */
export interface Overrides {
  pools: Record<string, { limit?: number; burst?: number | null }>;
  quotas: Record<string, { limit: number }>;
  spend_limit?: number;
}

/** What a plan says about money. The customer's row has a copy, since a charge may commit on a node with no route for it. */
export interface Terms {
  plan: string;
  unit: "credits" | { currency: string; decimals: number };
  prepaid: boolean;
  allowance: number;
  spendLimit: number | null;
  lowBalance: number | null;
}

/** What is left of a grant that expires. */
export interface ExpiringCredit {
  grantId: string;
  expiresAt: number;
  /** Includes what is reserved. */
  amount: number;
  reserved: number;
}

export interface QuotaUsage {
  active: number;
  reserved: number;
  /** The UTC month (`2027-01`) of the last change, to which `peak` belongs. */
  month: string;
  peak: number;
}

export function customerTables({ table, text, integer, boolean, json, index, uniqueIndex, primaryKey, check }: Kit) {
  return {
    /** A customer's row is the lock for everything that the customer owns. */
    customers: table(
      "customers",
      {
        id: text().primaryKey(),
        api: text().notNull(),
        name: text().notNull(),
        externalId: text(),
        plan: text().notNull(),
        /** The plan that `authenticate` last named. `plan` follows when this changes, and is an operator's meanwhile. */
        namedPlan: text(),
        disabled: boolean().notNull(),
        /** Made by Oncegate for trying the API: the only kind that the playground may act as. */
        trial: boolean().notNull(),
        /** Includes what is reserved. */
        balance: integer().notNull(),
        reserved: integer().notNull(),
        quotas: json<Record<string, QuotaUsage>>().notNull(),
        overrides: json<Overrides>().notNull(),
        /** How many webhook endpoints it has. */
        endpointCount: integer().notNull(),
        /** Null unless it may have a held operation whose key another request has taken. The last such is kept until then. */
        displacedUntil: integer(),
        createdAt: integer().notNull(),
        /** How far its credit has been brought up to date. The next two belong to this time's UTC month. */
        booksAt: integer().notNull().default(0),
        /** The month's charges. */
        spent: integer().notNull().default(0),
        allowanceGranted: integer().notNull().default(0),
        /** Counts its ledger's entries, to order their IDs. */
        entries: integer().notNull().default(0),
        /** The part of the balance that expires, soonest first. */
        expiring: json<ExpiringCredit[]>(),
        /** Null until a customer that 0.1.0 made is first charged or changed. */
        terms: json<Terms>(),
        /** What its charges have cost beyond their whole units, as a decimal below 1. The next charge takes it on. */
        fraction: text().notNull().default("0"),
        /** Its operations that are running and `counted`. */
        running: integer().notNull().default(0),
        /** The `keptBytes` of its unfinished jobs, and of its failed and cancelled ones. */
        queuedBytes: integer().notNull().default(0),
        failedBytes: integer().notNull().default(0),
        erasedAt: integer(),
        email: text(),
        metadata: json<Record<string, unknown>>(),
      },
      (t) => [
        uniqueIndex("customers_by_external_id").on(t.externalId, t.api),
        check("customers_reserved", sql`reserved >= 0`),
      ],
    ),

    apiKeys: table(
      "api_keys",
      {
        id: text().primaryKey(),
        api: text().notNull(),
        customerId: text().notNull(),
        hash: text().notNull(),
        /** The secret's last characters, to tell a customer's API keys apart. */
        hint: text().notNull(),
        createdAt: integer().notNull(),
        lastUsedAt: integer(),
        revokedAt: integer(),
        name: text(),
        expiresAt: integer(),
        /** Null for an API key that may do everything. */
        scopes: json<string[]>(),
        /** The API keys that it was rolled from, the latest first. */
        rolledFrom: json<string[]>(),
        /** The API key that it was rolled to. */
        rolledTo: text(),
      },
      (t) => [uniqueIndex("api_keys_by_hash").on(t.hash, t.api), index("api_keys_by_customer").on(t.customerId, t.id)],
    ),

    /** The latest changes that make nodes forget cached callers: one customer's, or with none everyone's. */
    callerChanges: table("caller_changes", { revision: integer().primaryKey(), customerId: text() }),

    /** Operators' edits to the config's plans. */
    planLimits: table(
      "plan_limits",
      {
        api: text().notNull(),
        plan: text().notNull(),
        kind: text<"pool" | "quota">().notNull(),
        name: text().notNull(),
        limit: integer().notNull(),
        burst: integer(),
        updatedAt: integer().notNull(),
      },
      (t) => [primaryKey({ columns: [t.api, t.plan, t.kind, t.name] })],
    ),

    /** Handlers' documents. */
    records: table(
      "records",
      {
        customerId: text().notNull(),
        collection: text().notNull(),
        id: text().notNull(),
        /** The version of the first write, which orders lists. */
        position: text().notNull(),
        /** New with each write, and never reused, so that a delete and a put between two reads shows too. */
        version: text().notNull(),
        value: text().notNull(),
      },
      (t) => [
        // The ID leads, so that IDs which sort by time land on one page of this index, whoever the customers are.
        primaryKey({ columns: [t.id, t.customerId, t.collection] }),
        index("records_by_position").on(t.customerId, t.collection, t.position),
      ],
    ),

    settings: table("store_settings", { name: text().primaryKey(), value: text().notNull() }),
  };
}

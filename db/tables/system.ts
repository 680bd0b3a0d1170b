import type { Kit } from "../kit.ts";

export function systemTables({ table, text, integer, boolean }: Kit) {
  return {
    /** While a row is here, its API or route takes no new work. An empty `route` means the whole API. */
    pauses: table("pauses", {
      id: text().primaryKey(),
      api: text().notNull(),
      route: text().notNull(),
      message: text().notNull(),
      createdAt: integer().notNull(),
    }),

    /** The nodes that are running, each as it last described itself. */
    nodes: table("nodes", {
      name: text().primaryKey(),
      /** A digest of the config's files. Null for a config that was not loaded from files. */
      configDigest: text(),
      configLoadedAt: integer().notNull(),
      startedAt: integer().notNull(),
      seenAt: integer().notNull(),
    }),

    /** Erasures that have a round through the tables still to make or finish. */
    erasures: table("erasures", {
      customerId: text().primaryKey(),
      /** How far the round has come: which pass, and past which row. */
      pass: integer().notNull(),
      after: text().notNull(),
      /** The round has removed something, which may still be in the database's files. */
      removed: boolean().notNull(),
      dueAt: integer().notNull(),
      /** A round that begins from this time on is the last. */
      lastRoundAt: integer().notNull(),
    }),

    /** Hashes of external IDs that were erased or replaced, for which `authenticate` must make no new customer. */
    retiredExternalIds: table("retired_external_ids", { hash: text().primaryKey() }),
  };
}

import type { Kit } from "../kit.ts";

export function portalTables({ table, text, integer, index, uniqueIndex }: Kit) {
  return {
    /** What lets a customer into its portal. Apart from operators' credentials, so that neither can pass for the other. */
    portalSessions: table(
      "portal_sessions",
      {
        id: text().primaryKey(),
        /** A `link` is exchanged for a `session`, once. */
        kind: text<"link" | "session">().notNull(),
        hash: text().notNull(),
        customerId: text().notNull(),
        /** Who it is for on the vendor's own site, if the vendor said. */
        user: text(),
        expiresAt: integer().notNull(),
      },
      (t) => [
        uniqueIndex("portal_sessions_by_hash").on(t.hash),
        index("portal_sessions_by_customer").on(t.customerId),
        index("portal_sessions_by_expiry").on(t.expiresAt),
      ],
    ),
  };
}

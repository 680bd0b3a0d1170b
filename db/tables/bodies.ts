import type { Kit } from "../kit.ts";
import type { LargeBody } from "../large-body.ts";

export function bodyTables({ table, text, integer, body, bytes, index, primaryKey }: Kit) {
  return {
    /** One is kept for as long as its operation, that operation's job or a webhook event names it. */
    bodies: table(
      "bodies",
      {
        id: text().primaryKey(),
        /** As those rows name it. */
        name: body<LargeBody>().notNull(),
        customerId: text().notNull(),
        /** Null while its parts are being written. */
        operationId: text(),
        /** When the sweeper next looks whether anything still names it. */
        checkAt: integer().notNull(),
      },
      (t) => [
        index("bodies_by_check").on(t.checkAt),
        index("bodies_by_operation").on(t.operationId),
        index("bodies_by_customer").on(t.customerId),
      ],
    ),

    bodyParts: table(
      "body_parts",
      { bodyId: text().notNull(), number: integer().notNull(), bytes: bytes().notNull() },
      (t) => [primaryKey({ columns: [t.bodyId, t.number] })],
    ),
  };
}

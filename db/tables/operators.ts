import type { Kit } from "../kit.ts";
import type { Role } from "../vocabulary.ts";

/** `token` is sent as a bearer and `session` as a cookie. `setup` and `link` are exchanged for a session, once. */
export type CredentialKind = "token" | "session" | "setup" | "link";

export function operatorTables({ table, text, integer, json, index, uniqueIndex }: Kit) {
  return {
    users: table(
      "users",
      {
        id: text().primaryKey(),
        /** In lower case. */
        email: text().notNull(),
        role: text<Role>().notNull(),
        passwordHash: text().notNull(),
        createdAt: integer().notNull(),
        lastSignInAt: integer(),
      },
      (t) => [uniqueIndex("users_by_email").on(t.email)],
    ),

    /** All that lets someone into the ops API. Revoking one deletes its row. */
    credentials: table(
      "credentials",
      {
        id: text().primaryKey(),
        kind: text<CredentialKind>().notNull(),
        hash: text().notNull(),
        /** The secret's last characters, to tell tokens apart. */
        hint: text().notNull(),
        name: text().notNull(),
        /** A user's session has the user's current role instead. */
        role: text<Role>().notNull(),
        userId: text(),
        createdAt: integer().notNull(),
        expiresAt: integer(),
      },
      (t) => [uniqueIndex("credentials_by_hash").on(t.hash)],
    ),

    /** Append-only, and kept for good. */
    audit: table(
      "audit",
      {
        id: text().primaryKey(),
        at: integer().notNull(),
        actorId: text().notNull(),
        /** The actor's name and role as they were then. */
        actor: text().notNull(),
        role: text<Role | "customer" | "system">().notNull(),
        action: text().notNull(),
        target: text().notNull(),
        before: json<unknown>(),
        after: json<unknown>(),
        requestId: text(),
        address: text(),
        /** Whose account the change was to, whatever its target. Null in rows written by 0.1.0. */
        customerId: text(),
      },
      (t) => [
        index("audit_by_customer").on(t.customerId, t.id),
        index("audit_by_target").on(t.target, t.id),
        index("audit_by_action").on(t.action, t.id),
      ],
    ),

    /** The idempotency keys of operators' writes. */
    opsKeys: table(
      "ops_keys",
      {
        /** Of the actor and the key. */
        hash: text().primaryKey(),
        fingerprint: text().notNull(),
        result: json<unknown>(),
        requestId: text(),
        expiresAt: integer().notNull(),
        /** Whose account the change was to, so that erasure finds the result. */
        customerId: text(),
      },
      (t) => [index("ops_keys_by_expiry").on(t.expiresAt)],
    ),
  };
}

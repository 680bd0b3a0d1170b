import { eq } from "drizzle-orm";
import type { Queries } from "../session.ts";

/** An operation's charge and its refund, as far as it has them. */
export async function entriesOfOperation({ db, tables: { ledger } }: Queries, operationId: string) {
  const entries = await db.select().from(ledger).where(eq(ledger.operationId, operationId));
  return {
    charge: entries.find(({ kind }) => kind === "charge"),
    refund: entries.find(({ kind }) => kind === "refund"),
  };
}

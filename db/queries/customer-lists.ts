import { and, desc, or, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { equalIfGiven, type IdRange, type PageArgs, withinPage } from "./paging.ts";

export interface CustomerFilter extends IdRange {
  id?: string;
  api?: string;
  plan?: string;
  externalId?: string;
  disabled?: boolean;
  trial?: boolean;
  /** An ID, or part of a name or of an external ID. */
  text?: string;
}

export function listCustomers({ db, dialect, tables: { customers } }: Queries, args: CustomerFilter & PageArgs) {
  // Both databases fold only ASCII letters, so the same is done to the text.
  const folded = args.text?.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const mentions = [customers.name, customers.externalId].map((column) =>
    folded === undefined ? undefined : dialect.contains(sql`lower(${column})`, folded),
  );
  return db
    .select()
    .from(customers)
    .where(
      and(
        equalIfGiven(customers.id, args.id),
        equalIfGiven(customers.api, args.api),
        equalIfGiven(customers.plan, args.plan),
        equalIfGiven(customers.externalId, args.externalId),
        equalIfGiven(customers.disabled, args.disabled),
        equalIfGiven(customers.trial, args.trial),
        or(equalIfGiven(customers.id, args.text), ...mentions),
        withinPage(customers.id, args),
      ),
    )
    .orderBy(desc(customers.id))
    .limit(args.limit);
}

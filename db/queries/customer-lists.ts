import { and, type Column, desc, or, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { equalIfGiven, type IdRange, type PageArgs, withinPage } from "./paging.ts";

export interface CustomerFilter extends IdRange {
  id?: string;
  api?: string;
  plan?: string;
  externalId?: string;
  disabled?: boolean;
  trial?: boolean;
  /** An ID, or part of a name, an email address or an external ID. */
  text?: string;
}

/** More than any alphabet has outside ASCII in one name, and few enough to nest. */
const MAX_FOLDED_LETTERS = 40;

/** `lower` may fold only ASCII, so each other letter that is looked for is folded by itself. */
function containsInAnyCase(dialect: Queries["dialect"], column: Column, text: string) {
  const wanted = [...text.normalize()].map((letter) => letter.toLowerCase());
  const others = [...new Set(wanted)].filter((letter) => letter > "z" && [...letter.toUpperCase()].length === 1);
  const folded = others
    .filter((letter) => letter !== letter.toUpperCase())
    .slice(0, MAX_FOLDED_LETTERS)
    .reduce((inner, letter) => sql`replace(${inner}, ${letter.toUpperCase()}, ${letter})`, sql`lower(${column})`);
  return or(dialect.contains(folded, wanted.join("")), dialect.contains(column, text));
}

export function listCustomers({ db, dialect, tables: { customers } }: Queries, args: CustomerFilter & PageArgs) {
  const mentions = [customers.name, customers.email, customers.externalId].map((column) =>
    args.text === undefined ? undefined : containsInAnyCase(dialect, column, args.text),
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

/**
 * A portal call is declared as an ops call is (see `lib/ops/call.ts`), and listed in `table.ts`. It reads with its
 * customer's ID, through `store.scan` if the read may be long. Its answer has only the fields that `output` names, so
 * build that with `picked`: what is later added for operators then stays with them.
 */
import { z } from "zod";
import type { PortalSession } from "../../db/queries/portal-sessions.ts";
import type { Customer } from "../../db/tables/index.ts";
import { Problem } from "../base/contracts/problem.ts";
import { callsFor, type DeclaredCall } from "../ops/declare.ts";
import type { HostedApi } from "../runtime/runtime.ts";

export interface Visitor {
  customer: Customer;
  session: PortalSession;
}

export type PortalContext = Visitor & { api: HostedApi };
export type PortalCall = DeclaredCall<"customer" | "anyone">;

export const defineCall = callsFor<{ customer: PortalContext; anyone: Partial<Visitor> & { api: HostedApi } }>();

/** A schema of the operators' with only the fields that a customer may see. */
export function picked<Shape extends z.ZodRawShape, Name extends keyof Shape & string>(
  schema: z.ZodObject<Shape>,
  names: Name[],
) {
  return z.object(Object.fromEntries(names.map((name) => [name, schema.shape[name]])) as Pick<Shape, Name>);
}

/** Says the same of another customer's as of one that does not exist. */
export const notYours = (what: string) => new Problem("not_found", `This account has no such ${what}.`);

/** For whatever was looked up by an ID that the visitor gave. */
export function owned<Row extends { customerId: string }>(
  { customer }: Pick<Visitor, "customer">,
  what: string,
  row: Row | null | undefined,
): Row {
  if (row?.customerId !== customer.id) throw notYours(what);
  return row;
}

import type { Kit } from "../kit.ts";
import { attentionTables } from "./attention.ts";
import { billingTables } from "./billing.ts";
import { bodyTables } from "./bodies.ts";
import { customerTables } from "./customers.ts";
import { logTables } from "./log.ts";
import { meteringTables } from "./metering.ts";
import { operationTables } from "./operations.ts";
import { operatorTables } from "./operators.ts";
import { portalTables } from "./portal.ts";
import { systemTables } from "./system.ts";
import { targetTables } from "./targets.ts";
import { webhookTables } from "./webhooks.ts";

/** Every table, declared once for both databases. */
export function defineTables(kit: Kit) {
  return {
    ...customerTables(kit),
    ...operationTables(kit),
    ...bodyTables(kit),
    ...webhookTables(kit),
    ...billingTables(kit),
    ...meteringTables(kit),
    ...logTables(kit),
    ...operatorTables(kit),
    ...portalTables(kit),
    ...attentionTables(kit),
    ...systemTables(kit),
    ...targetTables(kit),
  };
}

export type Tables = ReturnType<typeof defineTables>;
export type Row<Name extends keyof Tables> = Tables[Name]["$inferSelect"];

export type Customer = Row<"customers">;
export type Job = Row<"jobs">;
export type Endpoint = Row<"webhookEndpoints">;
export type Delivery = Row<"webhookDeliveries">;
export type RequestRow = Row<"requests">;
/** An operation as commands see it. Its request is fetched apart, by the few that need it. */
export type Operation = Omit<Row<"operations">, "request" | "requestBody">;

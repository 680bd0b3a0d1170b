/** What the portal and its builtins read. Each is given a `customerId`, by which the store makes customers take turns. */
import { type DeliveryFilter, listDeliveries } from "../../../db/queries/delivery-lists.ts";
import { type JobFilter, listJobs } from "../../../db/queries/job-lists.ts";
import type { PageArgs } from "../../../db/queries/paging.ts";
import type { Queries } from "../../../db/session.ts";

export { listApiKeys } from "../../../db/queries/api-keys.ts";
export { sumCharges } from "../../../db/queries/daily-charges.ts";
export { listLedger } from "../../../db/queries/ledger.ts";
export { listStatements } from "../billing/statements.ts";
export { jobInFull } from "../jobs/reports.ts";
export { getOwnRequest, listOwnRequests, searchOwnRequests } from "../log/own.ts";
export { findRetryBugs } from "../log/retry-bugs.ts";
export { meteredUsage } from "../pricing/usage.ts";
export { deliveryInFull } from "../webhooks/reports.ts";

type Own<Filter> = Filter & PageArgs & { customerId: string };

export const listOwnJobs = (q: Queries, args: Own<JobFilter>) =>
  listJobs(q, { ...args, customer: args.customerId, maxResultBytes: 0 });

export const listOwnDeliveries = (q: Queries, args: Own<DeliveryFilter>) =>
  listDeliveries(q, { ...args, customer: args.customerId });

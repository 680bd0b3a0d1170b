import { getBodyPart } from "../../db/queries/bodies.ts";
import { queuedBytesOf } from "../../db/queries/jobs.ts";
import { countRecords, getRecord, listRecords } from "../../db/queries/records.ts";
import * as attentionCommands from "../domain/attention/commands.ts";
import * as attentionReads from "../domain/attention/reads.ts";
import * as billingCommands from "../domain/billing/commands.ts";
import * as bodyCommands from "../domain/bodies/commands.ts";
import * as authCommands from "../domain/customers/commands.ts";
import * as authReads from "../domain/customers/reads.ts";
import * as customerScans from "../domain/customers/scans.ts";
import * as erasureCommands from "../domain/erasure/commands.ts";
import * as erasureReads from "../domain/erasure/reads.ts";
import * as jobCommands from "../domain/jobs/commands.ts";
import * as jobReads from "../domain/jobs/reads.ts";
import { resumableJobs } from "../domain/jobs/waiting.ts";
import * as logCommands from "../domain/log/commands.ts";
import * as logReports from "../domain/log/reports.ts";
import * as operationCommands from "../domain/operations/commands.ts";
import * as operationReads from "../domain/operations/reads.ts";
import * as opsCommands from "../domain/operators/commands.ts";
import * as lookups from "../domain/operators/lookups.ts";
import * as opsReads from "../domain/operators/reads.ts";
import * as opsReports from "../domain/operators/reports.ts";
import * as recoveryCommands from "../domain/recovery/commands.ts";
import * as recoveryReads from "../domain/recovery/reads.ts";
import * as systemCommands from "../domain/system/commands.ts";
import * as systemReads from "../domain/system/reads.ts";
import * as targetCommands from "../domain/targets/commands.ts";
import * as targetLookups from "../domain/targets/lookups.ts";
import * as webhookCommands from "../domain/webhooks/commands.ts";
import * as webhookReads from "../domain/webhooks/reads.ts";

/**
 * All that the store can do. Each entry is `(queries, args) => result`: one atomic step, with plain data in and out.
 * The time and any new IDs are among its arguments, and an expected refusal is a result, not an exception.
 */
export const CATALOG = {
  write: {
    ...authCommands,
    ...billingCommands,
    ...operationCommands,
    ...bodyCommands,
    ...jobCommands,
    ...webhookCommands,
    ...logCommands,
    ...opsCommands,
    ...attentionCommands,
    ...systemCommands,
    ...erasureCommands,
    ...targetCommands,
    ...recoveryCommands,
  },
  /** A few small rows, by key or index: what calls wait for, authentication included. */
  read: {
    ...authReads,
    ...operationReads,
    getRecord,
    ...jobReads,
    ...webhookReads,
    ...opsReads,
    ...attentionReads,
    ...recoveryReads,
    ...systemReads,
    ...erasureReads,
  },
  /** Customers' reads that may be long or large. */
  scan: { ...customerScans, countRecords, listRecords, getLargeRecord: getRecord, resumableJobs, getBodyPart },
  /** Operators' reads of one thing, by its ID. */
  lookup: { ...lookups, ...targetLookups, queuedBytesOf },
  /** Lists, charts and checks. */
  report: { ...opsReports, ...logReports },
};

/** They move or count megabytes, and decide nothing. So they lock no customer, which would hold up its calls' batches. */
export const BULK_WRITES: string[] = [
  "putBodyPart",
  "confirmBody",
  "sweepBodies",
] satisfies (keyof typeof CATALOG.write)[];

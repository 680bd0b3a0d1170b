import * as authCommands from "../auth/commands.ts";
import * as authReads from "../auth/reads.ts";
import * as jobCommands from "../jobs/commands.ts";
import * as jobReads from "../jobs/reads.ts";
import * as logCommands from "../log/commands.ts";
import * as logReports from "../log/reports.ts";
import * as operationCommands from "../operations/commands.ts";
import * as operationReads from "../operations/reads.ts";
import * as opsCommands from "../ops/commands.ts";
import * as opsReads from "../ops/reads.ts";
import * as opsReports from "../ops/reports.ts";
import * as recordReads from "../records/reads.ts";
import * as webhookCommands from "../webhooks/commands.ts";
import * as webhookReads from "../webhooks/reads.ts";

/**
 * All that the store can do. Each entry is `(queries, args) => result`: one atomic step, with plain data in and out.
 * The time and any new IDs are among its arguments, and an expected refusal is a result, not an exception.
 */
export const CATALOG = {
  write: { ...authCommands, ...operationCommands, ...jobCommands, ...webhookCommands, ...logCommands, ...opsCommands },
  read: { ...authReads, ...operationReads, ...recordReads, ...jobReads, ...webhookReads, ...opsReads },
  report: { ...opsReports, ...logReports },
};

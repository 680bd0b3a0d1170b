import { wholeBody } from "../../../db/queries/bodies.ts";
import { jobById } from "../../../db/queries/job-lists.ts";
import type { Queries } from "../../../db/session.ts";
import { utf8 } from "../../base/util/bytes.ts";
import { traceOperation } from "../log/trace.ts";

/** A job with the operation that it is the schedule of, and that operation's ledger. `skipLarge` leaves a large result out. */
export async function jobInFull(q: Queries, { id, skipLarge }: { id: string; skipLarge?: boolean }) {
  const job = await jobById(q, id);
  const { operation, ledger } = await traceOperation(q, job?.operationId ?? null);
  const large = job && !skipLarge && (await wholeBody(q, job.customerId, job.largeResult));
  if (large) job.result = utf8(large);
  return job && operation && { job, operation, ledger };
}

import { recheckBodies } from "../../../db/queries/bodies.ts";
import { storedRequests } from "../../../db/queries/operations.ts";
import type { Queries } from "../../../db/session.ts";

/** Drops the stored requests of operations that will not run from them. What explains a conflict's target stays. */
export async function dropRequests(q: Queries, operationIds: string[], now: number): Promise<void> {
  const requests = await storedRequests(q, operationIds);
  await q.operations.load(operationIds.map((id) => [id]));
  for (const [id, { method, target }] of requests) {
    const operation = await q.operations.get(id);
    const request = { method, target, headers: {}, bodyOmitted: true } as const;
    if (operation) q.operations.update(operation, { request, requestBody: null });
  }
  await recheckBodies(q, operationIds, now);
}

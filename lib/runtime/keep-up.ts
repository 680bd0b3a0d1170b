import type { Deletion } from "../../db/queries/retention.ts";
import type { Shares } from "./shares/shares.ts";

/** The extra rows of a step, which shrink a backlog: 10,000 a second on a quiet node, and 1,000 on a busy one. */
const surplusFor = (newCalls: number) => Math.max(50, 500 - 3 * newCalls);
const MAX_ROWS = 1000;

/**
 * Paces a service that deletes old rows: a step deletes one row for each call since the last step, and a few more. So
 * the store stops growing whatever the traffic, and a backlog takes no more time from that traffic than it must.
 */
export function keepingUp(shares: Shares, step: (limit: number) => Promise<Deletion>): () => Promise<boolean> {
  let callsCovered = 0;
  return async () => {
    const { entered } = shares;
    const newCalls = entered - callsCovered;
    const { deleted, more } = await step(Math.min(newCalls + surplusFor(newCalls), MAX_ROWS));
    callsCovered = more ? Math.min(callsCovered + deleted, entered) : entered;
    return more;
  };
}

import type { Load } from "./load.ts";

/** What one step of deleting did. */
export interface Deletion {
  deleted: number;
  more: boolean;
}

/** Rows a step beyond those that are owed, which wear a backlog down: 10,000 a second when quiet, 1,000 when busy. */
const surplusFor = (owed: number) => Math.max(50, 500 - 3 * owed);
const MAX_ROWS = 1000;

/**
 * Paces a service that deletes old rows: each call that the node takes owes one. So the store stops growing whatever
 * the traffic, and a backlog takes no more time from that traffic than it must.
 */
export function keepingUp(load: Load, step: (limit: number) => Promise<Deletion>): () => Promise<boolean> {
  let paid = 0;
  return async () => {
    const { entered } = load;
    const owed = entered - paid;
    const { deleted, more } = await step(Math.min(owed + surplusFor(owed), MAX_ROWS));
    paid = more ? Math.min(paid + deleted, entered) : entered;
    return more;
  };
}

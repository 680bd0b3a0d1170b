/** What a node knows when it asks for work. An owner is whoever supplies it: a customer, or a webhook endpoint. */
export interface Turn {
  /** The owner that was served last. */
  after: string;
  /** How many of the node's workers each owner has now. */
  busy: Record<string, number>;
  /** How many workers are free. */
  limit: number;
  now: number;
}

export interface Queues<Item> {
  /** The first owner past `after`, by ID, with work that is due. */
  next(after: string): Promise<string | undefined>;
  /** The head of one owner's queue. */
  due(owner: string, limit: number): Promise<Item[]>;
}

/**
 * Shares out the free workers: first to whoever has the fewest, and among equals in rotation. Rotation alone would let
 * an owner whose work is slow collect every worker.
 */
export async function takeTurns<Item>({ after, busy, limit }: Turn, queues: Queues<Item>) {
  const owners: string[] = [];
  let unserved = 0;
  while (unserved < limit) {
    const next = (await queues.next(owners.at(-1) ?? after)) ?? (await queues.next(""));
    if (next === undefined || owners.includes(next)) break;
    owners.push(next);
    if (!busy[next]) unserved++;
  }

  const ranked: { owner: string; item: Item; rank: number }[] = [];
  for (const owner of owners) {
    const workers = busy[owner] ?? 0;
    const most = limit - unserved + (workers === 0 ? 1 : 0);
    const items = most > 0 ? await queues.due(owner, most) : [];
    ranked.push(...items.map((item, place) => ({ owner, item, rank: workers + place })));
  }
  return ranked.sort((a, b) => a.rank - b.rank).slice(0, limit);
}

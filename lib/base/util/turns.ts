/** What a node knows when it asks for work. An owner is whoever supplies it: a customer, or a webhook endpoint. */
export interface Turn {
  /** The owner that was served last. */
  after: string;
  /** How many of the node's workers each owner has now. */
  busy: Record<string, number>;
  /** And how many each customer has. */
  shares: Record<string, number>;
  /** How many the node has. */
  workers: number;
  /** How many workers are free. */
  limit: number;
  now: number;
  /** The IDs of work that this node has set aside. */
  except: string[];
}

export interface Queues<Item> {
  /** The first owners past `after`, by ID, with work that is due. */
  owners(after: string, limit: number): Promise<string[]>;
  /** The head of one owner's queue. */
  due(owner: string, limit: number): Promise<Item[]>;
}

/**
 * Whether a customer that has some workers may take another. An eighth are kept for customers that have none. Of the
 * rest, the more it has, the more it must leave: alone it gets 11 of 16, and the next busy customer gets 2.
 */
const mayTakeAnother = (has: number, free: number, workers: number) => has + 1 < 3 * (free - Math.floor(workers / 8));

/**
 * Shares out the free workers: first to whoever has the fewest, and among equals in rotation. Rotation alone would let
 * an owner whose work is slow collect every worker.
 */
export async function takeTurns<Item extends { customerId: string }>(turn: Turn, queues: Queues<Item>) {
  const { after, busy, limit } = turn;
  // Enough to give each free worker to an owner that has none, if there are so many.
  const wanted = limit + Object.keys(busy).length;
  const ahead = await queues.owners(after, wanted);
  const behind = ahead.length < wanted && after !== "" ? await queues.owners("", wanted - ahead.length) : [];
  const all = [...new Set([...ahead, ...behind])];
  const unserved = all.filter((owner) => !busy[owner]).slice(0, limit);
  const spare = limit - unserved.length;

  const ranked: { owner: string; item: Item; rank: number }[] = [];
  for (const owner of spare > 0 ? all : unserved) {
    const workers = busy[owner] ?? 0;
    const items = await queues.due(owner, workers === 0 ? spare + 1 : spare);
    ranked.push(...items.map((item, place) => ({ owner, item, rank: workers + place })));
  }

  const shares = { ...turn.shares };
  const chosen: typeof ranked = [];
  for (const next of ranked.sort((a, b) => a.rank - b.rank)) {
    const has = shares[next.item.customerId] ?? 0;
    const free = limit - chosen.length;
    if (free === 0 || (has > 0 && !mayTakeAnother(has, free, turn.workers))) continue;
    shares[next.item.customerId] = has + 1;
    chosen.push(next);
  }
  return chosen;
}

import type { RequestRow } from "../../../db/tables/index.ts";
import type { Difference } from "../../../db/vocabulary.ts";

export interface ConflictGroup {
  /** Null for conflicts whose differences could not be worked out. */
  field: string | null;
  conflicts: number;
  keys: number;
  firstAt: number;
  latest: RequestRow;
  example: Difference | null;
}

/** One bug changes `items.0.sku` and `items.7.sku` alike. */
const generalise = (path: string) => path.replace(/\.\d+(?=\.|$)/g, ".*");

/** Groups conflicts, given newest first, by customer, route and field. The largest group comes first. */
export function groupConflicts(conflicts: RequestRow[]): ConflictGroup[] {
  const groups = new Map<string, Omit<ConflictGroup, "keys"> & { keys: Set<string | null> }>();
  for (const request of conflicts) {
    const fields = new Map<string | null, Difference | null>(
      request.diff?.length ? request.diff.map((change) => [generalise(change.path), change]) : [[null, null]],
    );
    for (const [field, example] of fields) {
      const name = JSON.stringify([request.customerId, request.route, field]);
      const group = groups.get(name) ?? { field, conflicts: 0, keys: new Set(), firstAt: 0, latest: request, example };
      groups.set(name, group);
      group.conflicts++;
      group.keys.add(request.key);
      group.firstAt = request.at;
    }
  }
  return [...groups.values()]
    .map((group) => ({ ...group, keys: group.keys.size }))
    .sort((a, b) => b.conflicts - a.conflicts);
}

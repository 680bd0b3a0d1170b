import type { Row } from "../../../db/tables/index.ts";
import { capped } from "../../base/util/group.ts";

export type TrafficTotal = Omit<Row<"traffic">, "minute" | "node">;

/** This node's traffic since it started, for metrics. Its size is bounded by the config's routes. */
export class TrafficTotals {
  readonly #totals = new Map<string, TrafficTotal>();

  add(rows: Row<"traffic">[]): void {
    for (const { minute: _minute, node: _node, ...row } of rows) {
      const key = `${row.api} ${row.route} ${row.outcome} ${row.status} ${row.latencyBoundMs}`;
      const total = this.#totals.get(key);
      if (!total) this.#totals.set(key, row);
      else
        for (const sum of ["calls", "durationMs", "price", "unlogged"] as const)
          total[sum] = capped(total[sum] + row[sum]);
    }
  }

  all(): TrafficTotal[] {
    return [...this.#totals.values()];
  }
}

import type { RequestRow, Row } from "../../../db/tables/index.ts";
import { LATENCY_BOUNDS_MS } from "../../../db/vocabulary.ts";
import type { Decision } from "../../base/limits/types.ts";
import { capped } from "../../base/util/group.ts";
import { minuteOf } from "../../base/util/time.ts";
import type { Replays } from "../../domain/log/commands.ts";

const SLOWEST_BOUND_MS = Math.max(...LATENCY_BOUNDS_MS);
/** Reached only while the store takes reads and no writes. */
const MAX_REPLAYED_OPERATIONS = 100_000;

function takeOldest<Sum>(sums: Map<string, Sum>, limit: number): Sum[] {
  const taken: Sum[] = [];
  for (const [key, sum] of sums) {
    if (taken.length === limit) break;
    taken.push(sum);
    sums.delete(key);
  }
  return taken;
}

export type Counted = Pick<Decision, "rule" | "at" | "refusedBy">;

/** Sums that have not been written yet. */
export class Rollups {
  readonly #node: string;
  readonly #traffic = new Map<string, Row<"traffic">>();
  readonly #usage = new Map<string, Row<"usage">>();
  readonly #replays = new Map<string, Replays>();

  constructor(node: string) {
    this.#node = node;
  }

  countCall(request: RequestRow, logged: boolean): void {
    const { outcome, status, durationMs } = request;
    const minute = minuteOf(request.at);
    const api = request.api ?? "";
    const route = request.route ?? "";
    const latencyBoundMs = LATENCY_BOUNDS_MS.find((bound) => durationMs <= bound) ?? SLOWEST_BOUND_MS;
    const key = `${minute} ${api} ${route} ${outcome} ${status} ${latencyBoundMs}`;
    let row = this.#traffic.get(key);
    if (!row) {
      const sums = { calls: 0, durationMs: 0, price: 0, unlogged: 0 };
      row = { minute, node: this.#node, api, route, outcome, status, latencyBoundMs, ...sums };
      this.#traffic.set(key, row);
    }
    row.calls++;
    row.durationMs += durationMs;
    // A refused call may have asked for any price.
    row.price = capped(row.price + request.price);
    if (!logged) row.unlogged++;
    // A key that failed for good, or whose answer was not stored, has the outcome too, but replays no answer.
    if (outcome === "replayed" && !request.error) this.#countReplay(request);
  }

  #countReplay({ customerId, operationId }: RequestRow): void {
    if (!customerId || !operationId) return;
    const replays = this.#replays.get(operationId);
    if (replays) replays.count++;
    else if (this.#replays.size < MAX_REPLAYED_OPERATIONS)
      this.#replays.set(operationId, { customerId, operationId, count: 1 });
  }

  countDecision({ rule: { customerId, pool }, at, refusedBy }: Counted, apiKeyId: string, amount = 1): void {
    const minute = minuteOf(at);
    const key = `${minute} ${apiKeyId || customerId} ${pool}`;
    let row = this.#usage.get(key);
    if (!row) {
      row = { minute, node: this.#node, customerId, apiKeyId, pool, admitted: 0, windowRefusals: 0, burstRefusals: 0 };
      this.#usage.set(key, row);
    }
    if (refusedBy === null) row.admitted += amount;
    else if (refusedBy === "window") row.windowRefusals++;
    else row.burstRefusals++;
  }

  /** Hands over all traffic, and the `limit` oldest rows of usage, which has one for each API key that is calling. */
  take(limit: number) {
    const traffic = [...this.#traffic.values()];
    this.#traffic.clear();
    return { traffic, usage: takeOldest(this.#usage, limit) };
  }

  get replayedOperations(): number {
    return this.#replays.size;
  }

  takeReplays(limit: number): Replays[] {
    return takeOldest(this.#replays, limit);
  }

  hasUsageBefore(time: number): boolean {
    const [oldest] = this.#usage.values();
    return oldest !== undefined && oldest.minute < time;
  }
}

import type { RequestRow, Row } from "../../../db/tables/index.ts";
import type { Decision } from "../../base/limits/types.ts";
import type { Service } from "../../base/loop.ts";
import { type Clock, minuteOf, SECOND } from "../../base/util/time.ts";
import type { Store } from "../../store/store.ts";
import { keepingUp } from "../keep-up.ts";
import { type Reporter, reportRejection } from "../rejections.ts";
import type { Runtime } from "../runtime.ts";
import { type Counted, Rollups } from "./rollups.ts";
import { LogWriter } from "./writer.ts";

/** Rows a minute for one customer's refusals, and for all unknown callers together. */
export const FLOOD_ROWS = 600;
/** Calls wait while a batch is written, so batches are small, unless the disk is too slow to keep up that way. */
const batchSizeFor = (waiting: number) => Math.min(Math.max(100, Math.ceil(waiting / 8)), 1000);
const ROLLUP_ROWS = 500;
/** What waits for a store that is down. Past this, calls are counted but get no row. */
const MAX_WAITING_ROWS = 50_000;

/** Collects the rows that no settling commits, and the rollups of all calls, and writes them in the background. */
export class RequestLog {
  /** Hears of each call once, as sums. */
  onTraffic: (rows: Row<"traffic">[]) => void = () => {};
  readonly #writer: LogWriter;
  readonly #clock: Clock;
  readonly #rollups: Rollups;
  readonly #rows: RequestRow[] = [];
  readonly #amended: RequestRow[] = [];
  readonly #usedApiKeys: string[] = [];
  #minute = { start: 0, refusals: new Map<string | null, number>(), apiKeys: new Set<string>() };
  #writing: Promise<unknown> = Promise.resolve();
  /** The write that waits for the one under way. */
  #queued: { rollups: boolean; written: Promise<void> } | null = null;

  constructor(store: Store, clock: Clock, node: string, reporter: Reporter) {
    this.#writer = new LogWriter(store, (error, ids) => reportRejection(reporter, "request log", ids, error));
    this.#clock = clock;
    this.#rollups = new Rollups(node);
  }

  /** `committed`: the row went in with the call's settling. */
  record(row: RequestRow, decision: Decision | null, committed: boolean): void {
    this.#rollups.countCall(row, this.#add(row, decision, committed));
  }

  /** What a metered call used of a pool that counts quantities, or that pool's refusal. */
  countQuantity(decision: Counted, apiKeyId: string | null, amount: number): void {
    this.#rollups.countDecision(decision, apiKeyId ?? "", amount);
  }

  /** For a stream, whose row must be there to look up while it runs. It is counted once its outcome is known. */
  async recordStream(
    row: RequestRow,
    decision: Decision | null,
    ended: Promise<Pick<RequestRow, "outcome" | "error">>,
  ) {
    const logged = this.#add(row, decision, false);
    const final = Object.assign({}, row, await ended);
    if (logged && final.outcome !== row.outcome && this.#amended.length < MAX_WAITING_ROWS) this.#amended.push(final);
    this.#rollups.countCall(final, logged);
  }

  /** Whether the call gets a row. */
  #add(row: RequestRow, decision: Decision | null, committed: boolean): boolean {
    const start = minuteOf(row.at);
    if (start > this.#minute.start) this.#minute = { start, refusals: new Map(), apiKeys: new Set() };

    const queued = !committed && !this.#isFlood(row) && this.#rows.length < MAX_WAITING_ROWS;
    if (queued) this.#rows.push(row);
    if (decision) this.#rollups.countDecision(decision, row.apiKeyId ?? "");
    if (row.apiKeyId && !this.#minute.apiKeys.has(row.apiKeyId)) {
      this.#minute.apiKeys.add(row.apiKeyId);
      this.#usedApiKeys.push(row.apiKeyId);
    }
    return committed || queued;
  }

  /** Writes the rows that are waiting. With `rollups`, a bounded share of those too. */
  flush(rollups = true): Promise<void> {
    // Customers' reads ask for this too, so those that come together share one write, and none can queue thousands.
    if (this.#queued) {
      this.#queued.rollups ||= rollups;
      return this.#queued.written;
    }
    const written: Promise<void> = this.#writing.then(() => {
      this.#queued = null;
      return this.#write(queued.rollups);
    });
    const queued = { rollups, written };
    this.#queued = queued;
    this.#writing = written.catch(() => {});
    return written;
  }

  /** True for as long as the store takes no writes. */
  get failing(): boolean {
    return this.#writer.failing;
  }

  /** Whether rollups from before `time` are still waiting. */
  isBehind(time: number): boolean {
    return this.#rollups.hasUsageBefore(time);
  }

  #isFlood({ customerId, outcome, error }: RequestRow): boolean {
    // A full share is an error to its caller, but one that the caller can cause at will.
    const isRefusal = outcome === "error" ? error?.detail?.share : outcome !== "executed" && outcome !== "replayed";
    if (customerId !== null && !isRefusal) return false;
    const count = (this.#minute.refusals.get(customerId) ?? 0) + 1;
    this.#minute.refusals.set(customerId, count);
    return count > FLOOD_ROWS;
  }

  async #write(rollups: boolean): Promise<void> {
    await this.#writer.write();
    const now = this.#clock.now();
    const none = { requests: [], traffic: [], usage: [], replays: [], usedApiKeys: [], now };
    // Counted before the rows, so that each is amended only after it has been written.
    const amendments = this.#amended.length;
    const size = batchSizeFor(this.#rows.length);
    // Both loops count first, so that steady traffic cannot keep them going for ever.
    for (let left = this.#rows.length; left > 0; left -= size) {
      await this.#writer.write({ ...none, requests: this.#rows.splice(0, size) });
    }
    for (let left = amendments; left > 0; left -= size) {
      await this.#writer.write({ ...none, amended: this.#amended.splice(0, Math.min(size, left)) });
    }
    if (!rollups) return;
    for (let left = this.#rollups.replayedOperations; left > 0; left -= ROLLUP_ROWS) {
      await this.#writer.write({ ...none, replays: this.#rollups.takeReplays(ROLLUP_ROWS) });
    }
    const { traffic, usage } = this.#rollups.take(ROLLUP_ROWS);
    const usedApiKeys = this.#usedApiKeys.splice(0, ROLLUP_ROWS);
    this.onTraffic(traffic);
    if (traffic.length + usage.length + usedApiKeys.length > 0)
      await this.#writer.write({ ...none, traffic, usage, usedApiKeys });
  }
}

export function logServices(runtime: Runtime): Service[] {
  const { log, store, clock, directory, shares } = runtime;
  return [
    { name: "request log", everyMs: 0, run: () => log.flush(false).then(() => false) },
    { name: "rollups", everyMs: SECOND, run: () => log.flush().then(() => log.isBehind(minuteOf(clock.now()))) },
    {
      name: "log retention",
      everyMs: 2 * SECOND,
      run: keepingUp(shares, async (limit) => {
        await directory.assertFit();
        return store.write.pruneLog({ before: clock.now() - runtime.config.retention.requestsMs, limit });
      }),
    },
  ];
}

import type { LogBatch } from "../../domain/log/commands.ts";
import type { StoreError } from "../../store/protocol.ts";
import type { Store } from "../../store/store.ts";

/** Shares the items of all of a batch's lists between two batches. Null if it has only one item. */
function halve(batch: LogBatch): LogBatch[] | null {
  const lists = Object.entries(batch).filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1]));
  const items = lists.reduce((sum, [, list]) => sum + list.length, 0);
  if (items <= 1) return null;
  const [first, second] = [{ ...batch }, { ...batch }];
  let left = Math.ceil(items / 2);
  for (const [name, list] of lists) {
    Object.assign(first, { [name]: list.slice(0, left) });
    Object.assign(second, { [name]: list.slice(left) });
    left = Math.max(0, left - list.length);
  }
  return [first, second];
}

/** Gets the log's batches into the store. One outlasts an outage, and a row that is rejected for good costs only itself. */
export class LogWriter {
  /** The last write failed. It is tried again and again, so this is true for as long as the store takes no writes. */
  failing = false;
  readonly #store: Store;
  readonly #onRejected: (error: StoreError, ids: Record<string, string>) => void;
  readonly #unsent: LogBatch[] = [];

  constructor(store: Store, onRejected: (error: StoreError, ids: Record<string, string>) => void) {
    this.#store = store;
    this.#onRejected = onRejected;
  }

  /** Writes what is left from before, and then `added`. Not to be called while it is running. */
  async write(added?: LogBatch): Promise<void> {
    if (added) this.#unsent.push(added);
    for (let batch = this.#unsent.shift(); batch; batch = this.#unsent.shift()) {
      await this.#store.write.appendLog(batch).catch((error) => this.#keep(batch, error));
      this.failing = false;
    }
  }

  #keep(batch: LogBatch, error: StoreError): void {
    if (!error.lasting) {
      // Rows can go in twice without harm. Sums cannot.
      this.#unsent.unshift(error.inDoubt ? { ...batch, traffic: [], usage: [], replays: [] } : batch);
      this.failing = true;
      throw error;
    }
    const halves = halve(batch);
    if (halves) this.#unsent.unshift(...halves);
    else this.#onRejected(error, batch.requests[0] ? { request_id: batch.requests[0].id } : {});
  }
}

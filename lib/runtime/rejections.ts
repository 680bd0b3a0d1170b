import { LRUCache } from "lru-cache";
import { MINUTE } from "../base/util/time.ts";
import { isLasting } from "../store/protocol.ts";
import type { Runtime } from "./runtime.ts";

type Ids = Record<string, string>;
export type Reporter = Pick<Runtime, "logger" | "attention">;

/** Says that the store refused something for good. Its words may quote a customer's data, so only the log has them. */
export function reportRejection({ logger, attention }: Reporter, subject: string, ids: Ids, error: Error): void {
  logger.error({ ...ids, cause: error.message }, `The store rejected a write for good (${subject})`);
  const named = Object.values(ids).join(", ");
  const detail = `The server's log has the cause${named && `, under ${named}`}.`;
  attention.report({ type: "store.rejected", subject, detail, requestId: ids.request_id });
}

const MAX_SET_ASIDE = 10_000;
/** Somebody may have mended the row by then. */
export const SET_ASIDE_MS = 10 * MINUTE;

/** The rows that a background service could not write. It leaves them out for a while, and gets on with the others. */
export class SetAside {
  readonly #runtime: Reporter & Pick<Runtime, "clock">;
  readonly #subject: string;
  readonly #until = new LRUCache<string, number>({ maxSize: MAX_SET_ASIDE, sizeCalculation: () => 1 });

  constructor(runtime: Reporter & Pick<Runtime, "clock">, subject: string) {
    this.#runtime = runtime;
    this.#subject = subject;
  }

  get ids(): string[] {
    const now = this.#runtime.clock.now();
    for (const [id, until] of [...this.#until]) if (until <= now) this.#until.delete(id);
    return [...this.#until.keys()];
  }

  /** For a write of one row that failed. An error that is passing is thrown again. */
  add(id: string, error: unknown): null {
    if (!isLasting(error)) throw error;
    this.#until.set(id, this.#runtime.clock.now() + SET_ASIDE_MS);
    reportRejection(this.#runtime, this.#subject, { row_id: id }, error);
    return null;
  }

  /** Writes several rows at once. If that is rejected, halving finds the rows at fault, and the rest are written. */
  async writeAllBut(ids: string[], write: (ids: string[]) => Promise<unknown>): Promise<void> {
    try {
      await write(ids);
    } catch (error) {
      if (ids.length <= 1 || !isLasting(error)) return void this.add(ids[0] ?? "", error);
      const half = Math.ceil(ids.length / 2);
      await this.writeAllBut(ids.slice(0, half), write);
      await this.writeAllBut(ids.slice(half), write);
    }
  }
}

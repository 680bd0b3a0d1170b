import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { type BodyTask, digestBody } from "../base/body/digest.ts";
import { SECOND } from "../base/util/time.ts";

/** A thread's heap is given back only when it ends. */
const IDLE_MS = 5 * SECOND;

/** Digests large bodies off the request thread. It starts with the first, and ends when there are no more. */
export class BodyThread {
  readonly #script: URL | undefined;
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;

  /** Without the built script, as in an app that embeds the gateway, there is no thread. */
  constructor(script: URL | undefined) {
    this.#script = script;
  }

  get exists(): boolean {
    return this.#script !== undefined;
  }

  /** One task at a time: `Ticket.onBodyThread` sees to that. If the thread dies, only this task fails. */
  async digest(task: BodyTask): ReturnType<typeof digestBody> {
    if (!this.#script) return digestBody(task);
    clearTimeout(this.#idle);
    this.#worker ??= new Worker(this.#script, { trackUnmanagedFds: false });
    const worker = this.#worker;
    try {
      worker.postMessage(task);
      const [digest] = await once(worker, "message");
      worker.unref();
      this.#idle = setTimeout(() => this.#end(), IDLE_MS).unref();
      return digest;
    } catch (error) {
      this.#end();
      throw error;
    }
  }

  #end(): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
  }
}

import { countSharing, type Executor, type Hints, type Invocation, StoreError } from "./protocol.ts";

interface Waiting {
  invocation: Invocation;
  resolve(value: unknown): void;
  reject(error: StoreError): void;
}

/** Gathers concurrent commands into batches, in order, and hands each batch to an idle executor. */
export class Queue {
  readonly #idle: Executor[];
  readonly #executors: number;
  readonly #batchSize: number;
  readonly #waiting: Waiting[] = [];
  #scheduled = false;
  #onDrained: (() => void) | undefined;

  constructor(executors: Executor[], batchSize: number) {
    this.#idle = [...executors];
    this.#executors = executors.length;
    this.#batchSize = batchSize;
  }

  push(name: string, args: Hints): Promise<unknown> {
    if (this.#onDrained) return Promise.reject(new StoreError("The store is closed"));
    return new Promise((resolve, reject) => {
      this.#waiting.push({ invocation: [name, args], resolve, reject });
      // A full batch leaves at once, so that the store works on it while this thread reads the next requests.
      if (this.#waiting.length >= this.#batchSize) this.#dispatch();
      else this.#schedule();
    });
  }

  /** Refuses further commands, and waits for those that it has. */
  close(): Promise<void> {
    return new Promise((resolve) => {
      this.#onDrained = resolve;
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#dispatch();
      if (this.#idle.length === this.#executors) this.#onDrained?.();
    });
  }

  #dispatch(): void {
    while (this.#waiting.length > 0) {
      const execute = this.#idle.pop();
      if (!execute) return;
      void this.#run(execute, this.#takeBatch());
    }
  }

  #takeBatch(): Waiting[] {
    const size = countSharing(this.#waiting, ({ invocation }) => invocation, this.#batchSize);
    return this.#waiting.splice(0, size);
  }

  async #run(execute: Executor, batch: Waiting[]): Promise<void> {
    const replies = await execute(batch.map(({ invocation }) => invocation));
    this.#idle.push(execute);
    this.#schedule();
    replies.forEach((reply, i) => {
      if ("error" in reply) batch[i]?.reject(new StoreError(reply.error, reply.inDoubt));
      else batch[i]?.resolve(reply.value);
    });
  }
}

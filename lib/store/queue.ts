import { Rotation } from "../base/util/rotation.ts";
import { MIB } from "../base/util/units.ts";
import { type Executor, type Group, type Hints, type Invocation, PUT_OFF, StoreError } from "./protocol.ts";

/** A batch is closed once it holds this much, and a group sends no more while twice as much is unanswered. */
export const BATCH_BYTES = MIB;
/** The writer may hold these back, and they must leave executors for the others. */
const MAX_LARGE_BATCHES = 4;

interface Waiting {
  invocation: Invocation;
  owner: string;
  bytes: number;
  resolve(value: unknown): void;
  reject(error: StoreError): void;
}

interface GroupQueue {
  group: Group;
  waiting: Rotation<Waiting>;
  bytesInFlight: number;
  batchesInFlight: number;
}

export interface QueueOptions {
  executors: Executor[];
  batchSize: number;
  /** For slow commands: an owner that is being served may not take the last idle executor. */
  keepOneFree?: boolean;
}

const groupQueue = (group: Group): GroupQueue => ({
  group,
  waiting: new Rotation(),
  bytesInFlight: 0,
  batchesInFlight: 0,
});

/**
 * Gathers concurrent commands into batches, and hands each batch to an idle executor. Groups take turns, and within a
 * group so do owners: a customer, or for a command that names none, that command's callers together.
 */
export class Queue {
  readonly #options: QueueOptions;
  readonly #idle: Executor[];
  readonly #groups = { shared: groupQueue("shared"), large: groupQueue("large"), alone: groupQueue("alone") };
  readonly #turns = Object.values(this.#groups);
  /** The first owner of each batch in flight. */
  readonly #served: string[] = [];
  #waiting = 0;
  #scheduled = false;
  #onDrained: (() => void) | undefined;

  constructor(options: QueueOptions) {
    this.#options = options;
    this.#idle = [...options.executors];
  }

  push(name: string, args: Hints, group: Group, bytes: number): Promise<unknown> {
    if (this.#onDrained) return Promise.reject(new StoreError("The store is closed"));
    return new Promise((resolve, reject) => {
      const owner = args.customerId ?? name;
      this.#groups[group].waiting.push(owner, { invocation: [name, args], owner, bytes, resolve, reject });
      // A full batch leaves at once, so that the store works on it while this thread reads the next requests.
      if (++this.#waiting >= this.#options.batchSize) this.#dispatch();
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
      if (this.#served.length === 0) this.#onDrained?.();
    });
  }

  #dispatch(): void {
    for (let passed = 0; this.#waiting > 0 && this.#idle.length > 0 && passed < this.#turns.length; ) {
      const queue = this.#turns.shift() as GroupQueue;
      this.#turns.push(queue);
      passed = this.#send(queue) ? 0 : passed + 1;
    }
  }

  /** False if the group has nothing that may leave now. */
  #send(queue: GroupQueue): boolean {
    if (queue.bytesInFlight >= 2 * BATCH_BYTES) return false;
    if (queue.group === "large" && queue.batchesInFlight >= MAX_LARGE_BATCHES) return false;
    const except = this.#options.keepOneFree && this.#idle.length === 1 ? this.#served : undefined;
    const size = queue.group === "alone" ? 1 : this.#options.batchSize;
    const batch: Waiting[] = [];
    let bytes = 0;
    while (batch.length < size && bytes < BATCH_BYTES) {
      const next = queue.waiting.take(except);
      if (!next) break;
      batch.push(next);
      bytes += next.bytes;
    }
    if (batch.length > 0) void this.#run(queue, batch, bytes);
    return batch.length > 0;
  }

  async #run(queue: GroupQueue, batch: Waiting[], bytes: number): Promise<void> {
    const execute = this.#idle.pop() as Executor;
    const { owner } = batch[0] as Waiting;
    this.#waiting -= batch.length;
    this.#served.push(owner);
    queue.bytesInFlight += bytes;
    queue.batchesInFlight++;
    const invocations = batch.map(({ invocation }) => invocation);
    const isShared = batch.some((other) => other.owner !== owner);
    const replies = await execute(invocations, queue.group, () => isShared || queue.waiting.hasOtherThan(owner));
    queue.bytesInFlight -= bytes;
    queue.batchesInFlight--;
    this.#served.splice(this.#served.indexOf(owner), 1);
    this.#idle.push(execute);
    this.#schedule();
    for (const putOff of batch.filter((_, i) => replies[i] === PUT_OFF).reverse()) {
      queue.waiting.push(putOff.owner, putOff, true);
      this.#waiting++;
    }
    replies.forEach((reply, i) => {
      if (reply === PUT_OFF) return;
      if ("error" in reply) batch[i]?.reject(new StoreError(reply.error, reply.inDoubt, reply.lasting));
      else batch[i]?.resolve(reply.value);
    });
  }
}

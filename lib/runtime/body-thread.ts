import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Logger } from "pino";
import { doTask, type TaskArgs, type TaskName, type TaskResult } from "../base/body/tasks.ts";
import { SECOND } from "../base/util/time.ts";
import { KIB } from "../base/util/units.ts";
import type { Ticket } from "./shares/ticket.ts";

/** At its worst, a body this short takes under a millisecond, and its value no more than a small call may hold. */
export const TINY_BYTES = 2 * KIB;
/** One up to this size takes a turn on the request thread, rather than wait behind bodies a hundred times as large. */
export const MEDIUM_BYTES = 128 * KIB;
/** A thread's heap is given back only when it ends. */
const IDLE_MS = 5 * SECOND;

/** Works on large bodies off the request thread. It starts with the first, and ends when there are no more. */
export class BodyThread {
  readonly #script: URL | undefined;
  readonly #logger: Logger;
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;

  /** Without the built script, as in an app that embeds the gateway, there is no thread. */
  constructor(script: URL | undefined, logger: Logger) {
    this.#script = script;
    this.#logger = logger;
  }

  /** Does a task in its owner's turn, on whichever thread suits its size. If this thread dies, only that task fails. */
  perform<Name extends TaskName>(ticket: Ticket, name: Name, args: TaskArgs<Name>): Promise<TaskResult<Name>> {
    const { length } = args.bytes;
    const script = this.#script;
    if (length <= TINY_BYTES) return doTask(name, args);
    if (length <= MEDIUM_BYTES || !script) return ticket.turn().then(() => doTask(name, args));
    return ticket.onBodyThread(() => this.#send(script, name, args));
  }

  /** The same for a call that it is too late to refuse. */
  performSurely<Name extends TaskName>(ticket: Ticket, name: Name, args: TaskArgs<Name>): Promise<TaskResult<Name>> {
    return this.perform(ticket, name, args).catch((err) => {
      this.#logger.error({ err }, "The body thread failed, so the request thread does its task");
      return doTask(name, args);
    });
  }

  async #send<Name extends TaskName>(script: URL, name: Name, args: TaskArgs<Name>): Promise<TaskResult<Name>> {
    clearTimeout(this.#idle);
    this.#worker ??= new Worker(script, { trackUnmanagedFds: false });
    const worker = this.#worker;
    try {
      worker.postMessage([name, args]);
      const [result] = await once(worker, "message");
      worker.unref();
      this.#idle = setTimeout(() => this.#end(), IDLE_MS).unref();
      return result;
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

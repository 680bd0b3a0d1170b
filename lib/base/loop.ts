import type { Logger } from "pino";

export interface Service {
  name: string;
  everyMs: number;
  /** One bounded pass. True if work is left, to run again at the next tick. */
  run(): Promise<boolean>;
}

interface Slot {
  service: Service;
  dueAt: number;
  pass: Promise<void> | null;
  woken: boolean;
  failing: boolean;
}

const TICK_MS = 50;

/** Services whose periods divide each other then run in the same tick, and their reads share a batch. */
const nextMultiple = (ms: number) => (ms > 0 ? (Math.floor(performance.now() / ms) + 1) * ms : 0);

/** The one timer behind all background work. A service never overlaps itself, and never waits for another. */
export class Loop {
  readonly #logger: Logger;
  readonly #slots = new Map<string, Slot>();
  #timer: NodeJS.Timeout | undefined;

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  add(...services: Service[]): void {
    for (const service of services) {
      this.#slots.set(service.name, { service, dueAt: 0, pass: null, woken: false, failing: false });
    }
  }

  start(): void {
    this.#timer = setInterval(() => {
      const now = performance.now();
      for (const slot of this.#slots.values()) if (slot.dueAt <= now) void this.#begin(slot);
    }, TICK_MS).unref();
  }

  /** Runs a service now, or as soon as its current pass ends. */
  wake(name: string): void {
    const slot = this.#slots.get(name);
    if (!slot || !this.#timer) return;
    if (slot.pass) slot.woken = true;
    else void this.#begin(slot);
  }

  /** One pass of each service, in order. Tests call it in place of `start`. */
  async runOnce(): Promise<void> {
    for (const slot of this.#slots.values()) {
      await slot.pass;
      await this.#begin(slot);
    }
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#timer = undefined;
    await Promise.all([...this.#slots.values()].map(({ pass }) => pass));
  }

  #begin(slot: Slot): Promise<void> {
    slot.pass ??= this.#pass(slot).then(() => {
      const { woken } = slot;
      slot.pass = null;
      slot.woken = false;
      if (woken) this.wake(slot.service.name);
    });
    return slot.pass;
  }

  async #pass(slot: Slot): Promise<void> {
    const { name, everyMs } = slot.service;
    try {
      slot.dueAt = (await slot.service.run()) ? 0 : nextMultiple(everyMs);
      if (slot.failing) this.#logger.info({ service: name }, "Background work has recovered");
      slot.failing = false;
    } catch (error) {
      // Said once, not at every tick of an outage.
      if (!slot.failing)
        this.#logger.error({ service: name, cause: (error as Error).message }, "Background work is failing");
      slot.failing = true;
      slot.dueAt = performance.now() + Math.max(everyMs, 200);
    }
  }
}

import { uptime } from "node:os";
import { type Clock, MINUTE, SECOND } from "./util/time.ts";

/** A smaller step is taken for an ordinary correction. */
const JUMP_MS = 5 * SECOND;
export const HOLD_MS = 10 * MINUTE;

/** The machine's clocks, in milliseconds. Only `wall` can be set, and only `uptime` is sure to run during sleep. */
export interface MachineClocks {
  wall(): number;
  monotonic(): number;
  uptime(): number;
}

const MACHINE: MachineClocks = {
  wall: () => Date.now(),
  monotonic: () => performance.now(),
  uptime: () => uptime() * SECOND,
};

/**
 * The time of day, which follows a jump of the machine's clock only once the new time has held for ten minutes. Until
 * then it counts on from the old one, so a clock that is wrong for a moment expires no key and closes no month.
 */
export class SteadyClock implements Clock {
  onJump: (byMs: number) => void = () => {};
  readonly #machine: MachineClocks;
  /** The time of day less the monotonic time. */
  #offsetMs: number;
  #sleptMs: number;
  #jump: { offsetMs: number; since: number } | null = null;

  constructor(machine = MACHINE) {
    this.#machine = machine;
    this.#offsetMs = machine.wall() - machine.monotonic();
    this.#sleptMs = machine.uptime() - machine.monotonic();
  }

  now(): number {
    const wall = this.#machine.wall();
    const monotonic = this.#machine.monotonic();
    const offsetMs = wall - monotonic;
    if (!isNear(offsetMs, this.#offsetMs) && this.#doubts(offsetMs, monotonic)) {
      return Math.floor(monotonic + this.#offsetMs);
    }
    this.#offsetMs = offsetMs;
    this.#jump = null;
    return wall;
  }

  /** Follows the machine's clock at once, for when something else has shown it to be right. */
  trust(): void {
    this.#offsetMs = this.#machine.wall() - this.#machine.monotonic();
  }

  /** The machine's time if that is later. */
  latest(): number {
    return Math.max(this.now(), this.#machine.wall());
  }

  #doubts(offsetMs: number, monotonic: number): boolean {
    if (this.#jump && isNear(offsetMs, this.#jump.offsetMs)) return monotonic - this.#jump.since < HOLD_MS;

    // The monotonic clock may stop while a laptop sleeps, and that time has really passed.
    const sleptMs = this.#machine.uptime() - monotonic;
    this.#offsetMs += sleptMs - this.#sleptMs;
    this.#sleptMs = sleptMs;
    if (isNear(offsetMs, this.#offsetMs)) return false;

    this.#jump = { offsetMs, since: monotonic };
    this.onJump(offsetMs - this.#offsetMs);
    return true;
  }
}

const isNear = (a: number, b: number) => Math.abs(a - b) <= JUMP_MS;

/** The time for credentials, which must expire on time even if a jump that is still in doubt turns out to be right. */
export const credentialTime = (clock: Clock) => (clock instanceof SteadyClock ? clock.latest() : clock.now());

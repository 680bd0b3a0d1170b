import { Rotation } from "../../base/util/rotation.ts";

/** How many turns in a row may go to accepting alone, so that a flood of connections cannot stop the line. */
const MAX_TURNS_FOR_ARRIVALS = 7;

/**
 * Keeps the turns of the event loop short, since a small call needs about ten of them and Node accepts one connection in
 * each. Bulk work, such as a piece of a long body, goes on one at a time, and its owners take the turns in rotation.
 */
export class Pacer {
  waiting = 0;
  readonly #line = new Rotation<() => void>();
  #hasArrival = false;
  #turnsForArrivals = 0;

  next(owner: string): Promise<void> {
    if (this.waiting++ === 0) setImmediate(this.#takeTurn);
    return new Promise((resolve) => this.#line.push(owner, resolve));
  }

  /** A connection has come. More may be behind it, and nobody knows whose they are until they have been read. */
  noteArrival(): void {
    this.#hasArrival = true;
  }

  readonly #takeTurn = () => {
    if (!this.#hasArrival || this.#turnsForArrivals++ >= MAX_TURNS_FOR_ARRIVALS) {
      this.#turnsForArrivals = 0;
      this.waiting--;
      this.#line.take()?.();
    }
    this.#hasArrival = false;
    if (this.waiting > 0) setImmediate(this.#takeTurn);
  };
}

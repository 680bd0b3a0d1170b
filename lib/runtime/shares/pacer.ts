import { Rotation } from "../../base/util/rotation.ts";

/** However long the turns are, and however many connections come, the line moves on this often. */
const EVERY_MS = 8;
const MOST_IN_A_TURN = 8;

/**
 * Keeps the turns of the event loop short, since a small call needs about ten of them and Node accepts one connection in
 * each. Bulk work, such as a piece of a long body, goes on a little in each turn, and its owners go in rotation.
 */
export class Pacer {
  waiting = 0;
  readonly #line = new Rotation<() => void>();
  #hasArrival = false;
  #movedAt = 0;

  next(owner: string): Promise<void> {
    if (this.waiting++ === 0) {
      this.#movedAt = performance.now();
      setImmediate(this.#takeTurn);
    }
    return new Promise((resolve) => this.#line.push(owner, resolve));
  }

  /** A connection has come. More may be behind it, and nobody knows whose they are until they have been read. */
  noteArrival(): void {
    this.#hasArrival = true;
  }

  readonly #takeTurn = () => {
    const now = performance.now();
    const due = Math.floor((now - this.#movedAt) / EVERY_MS) + (this.#hasArrival ? 0 : 1);
    this.#hasArrival = false;
    if (due > 0) this.#movedAt = now;
    for (let left = Math.min(due, MOST_IN_A_TURN, this.waiting); left > 0; left--) {
      this.waiting--;
      this.#line.take()?.();
    }
    if (this.waiting > 0) setImmediate(this.#takeTurn);
  };
}

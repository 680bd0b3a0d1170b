/** Short enough that a busy backend which starts to fail is noticed in half a minute. */
const WINDOW_SECONDS = 45;
/** Fewer errors than this say nothing about the backend. */
const LEAST_ERRORS = 3;

/** Whether a target has lately answered most calls with a 5xx, or not at all. */
export class ErrorRate {
  /** What was counted, if it is failing. */
  failure: string | null = null;
  #current = { calls: 0, errors: 0 };
  readonly #seconds: { calls: number; errors: number }[] = [];

  count(isError: boolean): void {
    this.#current.calls++;
    if (isError) this.#current.errors++;
  }

  everySecond(): void {
    if (this.#seconds.push(this.#current) > WINDOW_SECONDS) this.#seconds.shift();
    this.#current = { calls: 0, errors: 0 };
    const calls = this.#seconds.reduce((sum, second) => sum + second.calls, 0);
    const errors = this.#seconds.reduce((sum, second) => sum + second.errors, 0);
    // It takes a lower share to end than to begin, or a backend at about half would raise an alert every few seconds.
    const failing = this.failure === null ? errors >= LEAST_ERRORS && errors > calls / 2 : errors > calls / 4;
    this.failure = failing ? (this.failure ?? `${errors} of its last ${calls} calls got a 5xx or no answer.`) : null;
  }
}

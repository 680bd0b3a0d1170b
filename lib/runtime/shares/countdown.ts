/** While its call is still waiting, it would otherwise look again every millisecond. */
const LEAST_EXTRA_MS = 25;

/** A timeout that leaves out the time that its call has waited for a share, through no fault of its backend's. */
export class Countdown {
  readonly #call: { readonly waitedMs: number };
  readonly #onTimeout: () => void;
  readonly #whole: NodeJS.Timeout;
  #extra: NodeJS.Timeout | undefined;
  /** Of the call's waiting, what came before the start or has been made up for. */
  #settledMs: number;

  constructor(call: { readonly waitedMs: number }, ms: number, onTimeout: () => void) {
    this.#call = call;
    this.#onTimeout = onTimeout;
    this.#settledMs = call.waitedMs;
    this.#whole = setTimeout(() => this.#expire(), ms);
  }

  restart(): void {
    clearTimeout(this.#extra);
    this.#settledMs = this.#call.waitedMs;
    this.#whole.refresh();
  }

  stop(): void {
    clearTimeout(this.#whole);
    clearTimeout(this.#extra);
  }

  #expire(): void {
    const owedMs = this.#call.waitedMs - this.#settledMs;
    this.#settledMs += owedMs;
    if (owedMs > 0) this.#extra = setTimeout(() => this.#expire(), Math.max(owedMs, LEAST_EXTRA_MS));
    else this.#onTimeout();
  }
}

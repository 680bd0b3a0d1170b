import type { HeaderMap } from "../../base/http/message.ts";
import { SECOND } from "../../base/util/time.ts";
import { rootCause } from "../../store/protocol.ts";
import { type Exchange, Receiver } from "./receiver.ts";
import type { Outgoing } from "./target.ts";

export const PROBE_AGENT = "Oncegate-Probe";
const TIMEOUT_MS = 5 * SECOND;
/** How often a target that has never answered the default probe properly is asked again. */
const RETRY_SECONDS = 10;

/** What a load balancer answers when it has no backend. */
export const isGatewayError = (status: number) => status >= 502 && status <= 504;

/** Finds out whether one target is up, one request at a time. No call ever waits for it. */
export class Probe {
  /** Why the target is down. Null if it is not, or has not been asked yet. */
  failure: string | null = null;
  /** Whether any probe has ended. */
  asked = false;
  readonly #health: string | undefined;
  readonly #request: Outgoing;
  readonly #dispatch: (outgoing: Outgoing, receiver: Receiver) => void;
  /** A backend that always answers `OPTIONS /` with a gateway error says nothing by doing so. */
  #answeredProperly = false;
  #seconds = 0;
  #active = false;
  #running = false;
  #again = false;

  constructor(
    health: string | undefined,
    headers: HeaderMap,
    dispatch: (outgoing: Outgoing, receiver: Receiver) => void,
  ) {
    this.#health = health;
    this.#dispatch = dispatch;
    this.#request = {
      method: health ? "GET" : "OPTIONS",
      target: health ?? "/",
      headers: { "user-agent": PROBE_AGENT, ...headers },
      body: null,
      // Probes come as often as idle sockets are closed, so the next one could meet a socket that is closing.
      reset: true,
    };
  }

  everySecond(): void {
    const inDoubt = !this.#answeredProperly && this.#seconds % RETRY_SECONDS === 0;
    this.#seconds++;
    this.#active = true;
    if (!this.#running && (inDoubt || this.#health || this.failure !== null)) this.#ask();
  }

  /** At once, or after the probe that is under way, which may have left before the trouble began. */
  askAgain(): void {
    if (this.#running) this.#again = true;
    else if (this.#active) this.#ask();
  }

  /** Goes on from what the probe of an earlier config had learnt of the same target, if it asked the same question. */
  follow(earlier: Probe): void {
    if (earlier.#health !== this.#health) return;
    this.failure = earlier.failure;
    this.asked = earlier.asked;
    this.#answeredProperly = earlier.#answeredProperly;
  }

  /** At once, and from now on. */
  start(): void {
    this.#active = true;
    this.askAgain();
  }

  stop(): void {
    this.#active = false;
  }

  #ask(): void {
    this.#running = true;
    this.#again = false;
    const timer = setTimeout(
      () => receiver.abort(new Error(`No answer came within ${TIMEOUT_MS / SECOND} s`)),
      TIMEOUT_MS,
    ).unref();
    const receiver = new Receiver(this.#request.method, true, { isLate: false }, (exchange) => {
      // The body is read to its end, so that the backend sees no broken connection each second.
      if ("body" in exchange && !(exchange.body instanceof Uint8Array))
        exchange.body.once("close", () => clearTimeout(timer)).resume();
      else clearTimeout(timer);
      this.failure = this.#judge(exchange);
      this.asked = true;
      this.#running = false;
      if (this.#again) this.askAgain();
    });
    this.#dispatch(this.#request, receiver);
  }

  #judge(exchange: Exchange): string | null {
    const probe = `${this.#request.method} ${this.#request.target}`;
    if ("sent" in exchange) {
      const cause = rootCause(exchange.error);
      if (!exchange.sent) return `No connection could be made: ${cause}.`;
      return this.#health ? `${probe} got no answer: ${cause}.` : null;
    }
    const { status } = exchange;
    const failed = this.#health ? status >= 400 : isGatewayError(status) && this.#answeredProperly;
    this.#answeredProperly ||= !isGatewayError(status);
    return failed ? `${probe} was answered with ${status}.` : null;
  }
}

import type { Api } from "../../base/config/api.ts";
import type { HeaderMap } from "../../base/http/message.ts";
import type { Attempt } from "../attempt.ts";
import { type Exchange, Receiver } from "./receiver.ts";
import { type Outgoing, Target } from "./target.ts";

const NONE_UP = new Error("Every target fails its probe");

/** An API's backend. Its targets that are up take calls in turn. */
export class Upstream {
  readonly targets: Target[];
  readonly headers: HeaderMap;
  readonly preserveHost: boolean;
  #turn = 0;

  /** A target that the backend `before` a reload had too stays down, if it was, until it passes its probe. */
  constructor(options: NonNullable<Api["upstream"]>, before?: Upstream | null) {
    this.targets = options.urls.map((url) => new Target(url, options));
    for (const { url, probe } of this.targets) {
      const earlier = before?.targets.find((target) => target.url === url);
      if (earlier) probe.follow(earlier.probe);
    }
    this.headers = options.headers;
    this.preserveHost = options.preserveHost;
  }

  /** Never rejects, follows no redirect, and returns as soon as the attempt is aborted. */
  send(outgoing: Outgoing, attempt: Attempt): Promise<Exchange> {
    return new Promise((resolve) => {
      const first = this.#next();
      if (first) this.#sendTo(first, outgoing, attempt, resolve);
      else resolve({ sent: false, error: NONE_UP });
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.targets.map((target) => target.close()));
  }

  #next(except?: Target[]): Target | undefined {
    for (let left = this.targets.length; left > 0; left--) {
      const target = this.targets[this.#turn] as Target;
      this.#turn = (this.#turn + 1) % this.targets.length;
      if (target.probe.failure === null && !except?.includes(target)) return target;
    }
    return undefined;
  }

  #sendTo(
    target: Target,
    outgoing: Outgoing,
    attempt: Attempt,
    resolve: (exchange: Exchange) => void,
    tried?: Target[],
  ) {
    const receiver = new Receiver(outgoing.method, outgoing.stream === true, attempt, (exchange) => {
      target.note(exchange);
      const unsent = "sent" in exchange && !exchange.sent && !attempt.aborted && !attempt.isLate;
      const except = unsent ? [...(tried ?? []), target] : undefined;
      const next = except && this.#next(except);
      if (next) this.#sendTo(next, outgoing, attempt, resolve, except);
      else resolve(exchange);
    });
    attempt.onAbort((reason) => receiver.abort(new Error(`The attempt was aborted: ${reason}`)));
    target.dispatch(outgoing, receiver);
  }
}

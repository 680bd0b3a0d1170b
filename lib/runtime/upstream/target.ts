import { Pool } from "undici";
import type { TargetState } from "../../../db/tables/targets.ts";
import type { Api } from "../../base/config/api.ts";
import type { HeaderMap } from "../../base/http/message.ts";
import { createConnector, MAX_HEAD_BYTES } from "./connector.ts";
import { ErrorRate } from "./error-rate.ts";
import { isGatewayError, Probe } from "./probe.ts";
import type { Exchange, Receiver } from "./receiver.ts";

export interface Outgoing {
  method: string;
  /** Path and query, relative to the target's URL. */
  target: string;
  headers: HeaderMap;
  body: Buffer | null;
  /** The answer is to be passed on as it arrives, however short it is. */
  stream?: boolean;
  /** The connection is closed afterwards. */
  reset?: boolean;
}

/** One URL of a backend: the sockets to it, and what is known of its health. */
export class Target {
  readonly url: string;
  readonly origin: string;
  /** Empty, or the path that every request goes under. */
  readonly basePath: string;
  readonly probe: Probe;
  readonly errors = new ErrorRate();
  /** The name for TLS, if undici must not take it from the `Host` header. */
  readonly #servername: string | undefined;
  readonly #pool: Pool;

  constructor(url: string, { health, headers, preserveHost }: NonNullable<Api["upstream"]>) {
    const { origin, hostname, pathname } = new URL(url);
    this.origin = origin;
    this.basePath = pathname.replace(/\/+$/, "");
    this.url = origin + this.basePath;
    this.probe = new Probe(health, headers, (outgoing, receiver) => this.dispatch(outgoing, receiver));
    this.#servername = preserveHost ? hostname : undefined;
    this.#pool = new Pool(origin, {
      // We close an idle socket before common servers would: a reset on a reused one would hold a key for nothing.
      // Without the maximum, a server's Keep-Alive hint overrides the first setting.
      keepAliveTimeout: 1000,
      keepAliveMaxTimeout: 1000,
      connect: createConnector(hostname),
      // Routes have timeouts of their own.
      headersTimeout: 0,
      bodyTimeout: 0,
      maxHeaderSize: MAX_HEAD_BYTES,
      allowH2: false,
    });
  }

  get standing(): { state: TargetState; reason: string | null } {
    const reason = this.probe.failure ?? this.errors.failure;
    return { state: this.probe.failure !== null ? "down" : reason !== null ? "failing" : "up", reason };
  }

  dispatch({ method, target, headers, body, reset }: Outgoing, receiver: Receiver): void {
    const path = this.basePath + target;
    const options = { method, path, headers, body, reset, idempotent: false, servername: this.#servername };
    this.#pool.dispatch(options, receiver);
  }

  /** A call's ending only ever prompts a probe. If it could mark the target as down, so could a caller. */
  note(exchange: Exchange): void {
    const unanswered = "sent" in exchange;
    if (!unanswered || exchange.sent) this.errors.count(unanswered || exchange.status >= 500);
    if (unanswered || isGatewayError(exchange.status)) this.probe.askAgain();
  }

  close(): Promise<void> {
    this.probe.stop();
    return this.#pool.destroy();
  }
}

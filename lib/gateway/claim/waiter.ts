import { setImmediate } from "node:timers/promises";
import { sha256 } from "../../base/util/hash.ts";
import type { Caller } from "../../domain/customers/caller.ts";
import type { StoredAnswer } from "../../domain/operations/transitions.ts";
import type { Keyless } from "../../domain/operations/unclaimed.ts";
import { persist } from "../../runtime/persist.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Call } from "../call.ts";

/** A call without an idempotency key, which tells the store whether it got its answer, so that a retry can take over. */
export class Waiter {
  readonly keyless: Keyless;
  /** It goes without the work's answer: it hung up, or was sent an error in its place. */
  hasLeft = false;
  readonly #runtime: Runtime;
  readonly #call: Call;
  readonly #customerId: string;
  #hasBegun = false;

  constructor(
    runtime: Runtime,
    call: Call,
    { customerId, apiKeyId, user }: Caller,
    count: number,
    fingerprint: string,
  ) {
    const names = call.api.credentialHeaders ?? ["authorization", "x-api-key"];
    const credential = apiKeyId ?? [user, ...names.map((name) => call.incoming.headers[name])];
    const hash = sha256(JSON.stringify([customerId, credential, fingerprint]));
    this.keyless = { hash, count, arrivedAt: call.at, awaited: null };
    this.#runtime = runtime;
    this.#call = call;
    this.#customerId = customerId;
  }

  /** A hang-up that came before the request or the answer was read may be read after it, in the same turn of the loop. */
  isGone(): Promise<boolean> {
    return setImmediate().then(this.#call.incoming.hungUp);
  }

  /** While its own attempt runs. The retry may come to another node, so a hang-up is written at once. */
  watch(): void {
    const { incoming } = this.#call;
    const onHangUp = () => void (this.#hasBegun || this.hasLeft || this.leave());
    if (incoming.hungUp()) onHangUp();
    else incoming.onHangUp?.(onHangUp);
  }

  /** For an answer that is given before any commit. */
  beginAnswer(): Promise<void> {
    if (this.hasLeft || this.#call.incoming.hungUp()) return this.leave();
    this.#hasBegun = true;
    return this.#write(() => this.#runtime.store.write.beginAnswer(this.#ids()));
  }

  /** After a commit that marked it as answered. If it hangs up or is refused before `answer` is ready, that is undone at once. */
  async deliver<Answer>(answer: Answer | Promise<Answer>, stored: StoredAnswer | null): Promise<Answer> {
    const call = this.#call;
    let isOver = false;
    const undo = () => {
      if (!isOver) call.aftermath = this.leave(stored);
      isOver = true;
    };
    this.#hasBegun = true;
    if (call.incoming.hungUp()) undo();
    else call.incoming.onHangUp?.(undo);
    try {
      const ready = await answer;
      isOver ||= !call.incoming.hungUp();
      return ready;
    } finally {
      undo();
    }
  }

  leave(answer: StoredAnswer | null = null): Promise<void> {
    this.hasLeft = true;
    const { hash } = this.keyless;
    return this.#write((now) => this.#runtime.store.write.stopWaiting({ hash, answer, now, ...this.#ids() }));
  }

  #ids() {
    return { customerId: this.#customerId, operationId: this.#call.operationId ?? "", requestId: this.#call.id };
  }

  #write(command: (now: number) => Promise<void>): Promise<void> {
    return persist(this.#runtime, { request_id: this.#call.id }, command);
  }
}

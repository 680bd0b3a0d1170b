import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../../db/connection.ts";
import { migrate } from "../../../db/migrate.ts";
import { createSession } from "../../../db/session.ts";
import { createDatabase } from "../../../e2e/support/services.ts";
import { sha256 } from "../../base/util/hash.ts";
import { DATABASES } from "../../testing/gate.ts";
import { checkBooks } from "../billing/check.ts";
import { createCustomer } from "../customers/customers.ts";
import { claim } from "./claim.ts";
import { settle } from "./settle.ts";
import { beginAnswer, stopWaiting } from "./takeover.ts";

// Several SDK calls, all the same request, retry through nodes that time out and die. The model is only the promise:
// however their attempts interleave, each call that is answered has an operation of its own, and nothing else is charged.

const RUNS = { sqlite: 100, postgres: 15 };
const LEASE_MS = 3000;
const CALLS = 3;
const HASH = sha256("one request");
const TERMS = { plan: "", unit: "credits", prepaid: false, allowance: 0, spendLimit: null, lowBalance: null };

const kinds = ["send", "send", "send", "hangUp", "hangUp", "succeed", "drop", "refuse", "stream", "die", "tick"];
const history = fc.array(fc.record({ kind: fc.constantFrom(...kinds), pick: fc.nat(5) }), {
  maxLength: 40,
  size: "max",
});

class World {
  now = 1_800_000_000_000;
  /** `attempt` is the request that is under way, and `got` the operation whose answer it has. */
  calls = Array.from({ length: CALLS }, () => ({ count: 0, attempt: null, got: null }));
  /** The attempts whose work is at the backend. */
  running = [];
  requests = 0;

  constructor(q, customerId, seen) {
    Object.assign(this, { q, customerId, seen });
  }

  ids = ({ id, operationId }) => ({ customerId: this.customerId, operationId, requestId: id, now: this.now });

  /** Sends the call's next attempt, or asks again for the one that is waiting. */
  async send(call) {
    if (call.got || call.attempt?.fence) return;
    const keyless = { hash: sha256(this.customerId), count: call.count, arrivedAt: this.now, awaited: null };
    call.attempt ??= { id: `${this.customerId}_${++this.requests}`, call, keyless };
    const { attempt } = call;
    const result = await claim(this.q, {
      ...{
        ...this.ids(attempt),
        api: "shop",
        route: "chat",
        newOperationId: `op_${attempt.id}`,
        keyless: attempt.keyless,
      },
      ...{ scope: null, onceHash: null, fingerprint: HASH, price: 1, terms: TERMS, quotas: [], onLapse: "retryable" },
      ...{ leaseMs: LEASE_MS, ttlMs: 86_400_000, request: null, requestBody: null, job: null, dryRun: false },
    });
    this.seen.add(result.attempt > 1 ? "rerun" : (result.reason ?? result.kind));
    if (call.count === 0) expect(result).toMatchObject({ kind: "granted", operationId: `op_${attempt.id}` });
    attempt.operationId = attempt.keyless.awaited = result.operationId;
    if (result.kind === "granted") this.running.push(Object.assign(attempt, { fence: result.fence }));
    else if (result.kind === "stored") call.got = result.operationId;
    else expect(result.reason).toBe("request_in_progress");
  }

  async hangUp(call) {
    if (call.got || !call.attempt) return;
    await stopWaiting(this.q, { ...this.ids(call.attempt), hash: call.attempt.keyless.hash, answer: null });
    this.#retryLater(call);
  }

  /** Its node says nothing more to the store. */
  die(call) {
    if (call.got || !call.attempt) return;
    this.running = this.running.filter((attempt) => attempt !== call.attempt);
    this.#retryLater(call);
  }

  async end(attempt, how) {
    this.running.splice(this.running.indexOf(attempt), 1);
    const { call } = attempt;
    const attended = call.attempt === attempt;
    if (how === "stream" && attended) await beginAnswer(this.q, this.ids(attempt));
    const success = how === "succeed" || how === "stream";
    const settlement = await settle(this.q, {
      ...{ ...this.ids(attempt), fence: attempt.fence, log: null, answered: attended && how !== "drop" },
      state: success ? "completed" : how === "drop" ? "retryable" : "released",
      uncertain: how === "drop",
      answer: success && !attended ? { status: 200, headers: {}, body: Buffer.from("") } : null,
      effects: success ? { charge: null, quotas: [], records: null } : null,
      cutBy: how === "stream" && attended ? "caller" : null,
    });
    if (attended && success && settlement !== "stale") call.got = attempt.operationId;
    else if (attended) this.#retryLater(call);
  }

  async take({ kind, pick }) {
    if (kind === "tick") this.now += 1000;
    else if (kind in this) await this[kind](this.calls[pick % CALLS]);
    else if (this.running.length > 0) await this.end(this.running[pick % this.running.length], kind);
  }

  /** From here on nothing fails. A dead waiter is given up on within seconds. */
  async drain() {
    for (let seconds = 0; this.running.length > 0 || this.calls.some(({ got }) => !got); seconds += 2) {
      expect(seconds).toBeLessThan(30);
      for (const call of this.calls) await this.send(call);
      while (this.running.length > 0) await this.end(this.running[0], "succeed");
      this.now += 2000;
    }
  }

  #retryLater(call) {
    Object.assign(call, { attempt: null, count: call.count + 1 });
  }
}

describe.each(DATABASES)("on %s", (dialect) => {
  test("identical calls that retry without a key are each answered and charged once", async () => {
    const connection = await connect(
      dialect === "sqlite" ? { dialect, file: ":memory:" } : { dialect, url: await createDatabase() },
      "write",
    );
    onTestFinished(() => connection.close());
    await migrate(connection);
    const session = createSession(connection);
    const seen = new Set();
    let customers = 0;

    const property = fc.asyncProperty(history, (steps) =>
      session.transaction(async (q) => {
        const world = new World(q, `cus_${++customers}`, seen);
        const blank = { api: "shop", name: "", externalId: null, plan: "", namedPlan: null, trial: false };
        const customer = await createCustomer(q, { ...blank, id: world.customerId, grant: 0, now: world.now });
        for (const step of steps) await world.take(step);
        await world.drain();
        expect(new Set(world.calls.map(({ got }) => got)).size).toBe(CALLS);
        expect((await q.customers.get(customer.id)).balance).toBe(-CALLS);
      }),
    );
    await fc.assert(property, {
      seed: Number(process.env.MODEL_SEED ?? 1),
      numRuns: Number(process.env.MODEL_RUNS ?? RUNS[dialect]),
    });
    expect([...seen].sort()).toEqual(["granted", "request_in_progress", "rerun", "stored"]);
    expect((await session.transaction(checkBooks)).problems).toEqual([]);
  });
});

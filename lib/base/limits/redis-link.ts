import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import { CONNECT_MS, countShards, openRedis, remedyFor } from "./redis-client.ts";
import { type Check, decodeReply, encodeChecks, keyOf, SCRIPT } from "./redis-script.ts";
import type { Decision } from "./types.ts";

/** Leaves room within the 250 ms that a request may lose to an outage. */
const TIMEOUT_MS = 200;
const PROBE_INTERVAL_MS = 250;
const SCRIPT_SHA = createHash("sha1").update(SCRIPT).digest("hex");

/** A probe counts a call of its own, so that a Redis that answers but cannot write stays down. */
const probeCheck = (): Check => ({
  rule: { customerId: "probe", apiKeyId: null, pool: "", limit: 1e9, burst: null, windowMs: 1000, window: "fixed" },
  now: Date.now(),
  amount: 1,
});

function withinTimeout<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Error(`No answer within ${TIMEOUT_MS} ms`));
    // Timers run before sockets are read. If it was this process that stalled, the answer is already waiting.
    const timer = setTimeout(() => setImmediate(giveUp), TIMEOUT_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** The connection to Redis. After any failure it sends nothing but probes, until one succeeds. */
export class RedisLink {
  readonly #prefix: string;
  readonly #logger: Logger;
  readonly #client: Promise<Redis>;
  /** Resolves when the state is no longer `starting`. */
  readonly #started: Promise<void>;
  #state: "starting" | "up" | "down" | "closed" = "starting";
  /** Resolves once Redis has counted a call or cannot: with what to change, if waiting will not help. */
  readonly #firstAnswer: Promise<string | null>;
  #onAnswer: (fault: string | null) => void = () => {};
  /** The kinds of reason that this outage has logged, so that each is logged once. */
  readonly #logged = new Set<string>();
  #probeTimer: NodeJS.Timeout | undefined;
  /** Redis's clock less `performance.now()`, to state deadlines in Redis's time. */
  #clockOffsetMs = 0;

  constructor(url: string, prefix: string, logger: Logger) {
    this.#prefix = prefix;
    this.#logger = logger;
    this.#client = openRedis(url).then((client) => this.#watch(client));
    this.#firstAnswer = new Promise((resolve) => {
      this.#onAnswer = resolve;
    });
    this.#started = this.#client
      .then((client) => withinTimeout(new Promise((ready, fail) => client.once("ready", ready).once("error", fail))))
      .then(() => this.#probe())
      .catch((error) => {
        if (this.#state === "starting") this.#goDown(error, "slow");
      });
  }

  /** Why this Redis can never count calls, and what to change. Null if it can, or is only out of reach. */
  async findFault(): Promise<string | null> {
    const timer = new AbortController();
    const silence = sleep(CONNECT_MS, null, { signal: timer.signal });
    const fault = await Promise.race([this.#firstAnswer, silence]).finally(() => timer.abort());
    const shards = await countShards(await this.#client);
    return shards > 1
      ? `It is a cluster of ${shards} shards. Use one with a single shard, or without cluster mode.`
      : fault;
  }

  get isDown(): boolean {
    return this.#state === "down" || this.#state === "closed";
  }

  /** Answers the checks in order, as one atomic step, or gives null if Redis is out of reach. Never rejects. */
  async run(checks: Check[]): Promise<Decision[] | null> {
    if (this.#state === "starting") await this.#started;
    if (this.isDown) return null;
    try {
      return await this.#evaluate(checks, Math.ceil(performance.now() + this.#clockOffsetMs) + TIMEOUT_MS);
    } catch (error) {
      this.#goDown(error);
      return null;
    }
  }

  async close(): Promise<void> {
    this.#state = "closed";
    clearTimeout(this.#probeTimer);
    (await this.#client).disconnect();
  }

  #watch(client: Redis): Redis {
    return client
      .on("error", (error) => {
        this.#goDown(error);
        this.#onAnswer(null);
      })
      .on("close", () => this.#goDown(new Error("The connection closed")))
      .on("ready", () => this.#state === "down" && this.#probe());
  }

  async #evaluate(checks: Check[], deadline: number): Promise<Decision[]> {
    const client = await this.#client;
    const args = [...checks.map(({ rule }) => keyOf(this.#prefix, rule)), String(deadline), encodeChecks(checks)];
    const sentAt = performance.now();
    const reply = await withinTimeout(
      client.evalsha(SCRIPT_SHA, checks.length, args).catch((error: Error) => {
        if (!error.message.startsWith("NOSCRIPT")) throw error;
        return client.eval(SCRIPT, checks.length, args);
      }),
    );

    const { redisTime, decisions } = decodeReply(checks, reply as number[]);
    if (!decisions) throw new Error(`No answer within ${TIMEOUT_MS} ms`);
    this.#clockOffsetMs = redisTime - sentAt;
    return decisions;
  }

  async #probe(): Promise<void> {
    // A client that is still connecting would fail with no reason worth logging. It is probed once it is ready.
    if ((await this.#client).status !== "ready") return;
    try {
      await this.#evaluate([probeCheck()], Number.MAX_SAFE_INTEGER);
      this.#goUp();
    } catch (error) {
      this.#goDown(error);
    }
  }

  #goUp(): void {
    if (this.#state === "closed") return;
    if (this.#state === "down") this.#logger.info("Redis is back, and counts calls again");
    this.#state = "up";
    this.#logged.clear();
    this.#onAnswer(null);
    clearTimeout(this.#probeTimer);
  }

  /** A handshake that is only `slow` so far must not hide the reason for which it then fails. */
  #goDown(cause: unknown, kind: "slow" | "outage" = "outage"): void {
    if (this.#state === "closed") return;
    // Only the message: ioredis attaches the failed command, which may be the one with the password.
    const reason = cause instanceof Error ? cause.message : String(cause);
    const remedy = remedyFor(reason);
    if (remedy) this.#onAnswer(`${reason.replace(/\.?$/, ".")} ${remedy}`);
    if (!this.#logged.has(remedy ?? kind)) {
      const message = "Redis is out of reach; calls are counted on this node or refused, by contract";
      this.#logger.warn({ reason, remedy }, message);
    }
    this.#logged.add(remedy ?? kind).add(kind);
    this.#state = "down";
    clearTimeout(this.#probeTimer);
    this.#probeTimer = setTimeout(() => this.#probe(), PROBE_INTERVAL_MS).unref();
  }
}

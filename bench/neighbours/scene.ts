import { randomUUID } from "node:crypto";
import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";
import type { Options } from "../measure.ts";
import { type Oncegate, ops } from "../servers/oncegate.ts";

/** A figure of the case's own harm, and the most that it may be. */
export interface Harm {
  what: string;
  value: number;
  most: number;
}

/** One thing that a customer can do, inside every documented limit, while its neighbour makes small keyed calls. */
export interface Scene {
  name: string;
  /** Whether a plain proxy can be given the same load, for comparing. */
  proxied?: boolean;
  /** Of the neighbour's calls. */
  bodyBytes?: number;
  /** Of the customer. By default it has plenty. */
  credit?: number;
  /** A status that the customer must get, or the scene has not done what it is meant to. */
  gets?: number;
  /** Runs before the neighbour starts. */
  prepare?(stage: Stage): Promise<unknown>;
  /** Its promise, and so the measurement, ends soon after `stage.over`. */
  act(stage: Stage): Promise<unknown>;
}

/** A customer's client, and what a scene may know of the server. Whatever it opens is closed when the scene ends. */
export class Stage {
  readonly url: string;
  readonly customerId: string;
  readonly apiKey: string;
  readonly backendUrl: string;
  readonly options: Options;
  /** Undefined behind the plain proxy. */
  readonly oncegate: Oncegate | undefined;
  readonly harms: Harm[] = [];
  /** How many of the customer's calls got each status; 0 is no answer. */
  readonly statuses = new Map<number, number>();
  over: Promise<unknown> = Promise.resolve();
  #isOver = false;
  readonly #pool: Pool;
  readonly #sockets: Socket[] = [];

  constructor(
    url: string,
    customer: { id: string; apiKey: string },
    backendUrl: string,
    options: Options,
    oncegate?: Oncegate,
  ) {
    this.url = url;
    this.customerId = customer.id;
    this.apiKey = customer.apiKey;
    this.backendUrl = backendUrl;
    this.options = options;
    this.oncegate = oncegate;
    this.#pool = new Pool(url);
  }

  get server(): Oncegate {
    if (!this.oncegate) throw new Error("This scene needs Oncegate");
    return this.oncegate;
  }

  /** The scene lasts its seconds, and then until the customer has got the status that it is meant to. */
  begin(status?: number): void {
    const hasGot = async () => !status || !this.oncegate || this.statuses.has(status);
    this.over = sleep(this.options.seconds * 1000)
      .then(() => until(`a ${status}`, hasGot, 30))
      .finally(() => {
        this.#isOver = true;
      });
  }

  /** A keyed call whose answer is read to its end. Only a short one is kept. */
  async call(line: string, body?: Buffer | object, apiKey = this.apiKey, headers = {}) {
    const [method = "", path = ""] = line.split(" ");
    const bytes = body && (Buffer.isBuffer(body) ? body : JSON.stringify(body));
    let status = 0;
    let text = "";
    try {
      const answer = await this.#pool.request({
        method,
        path,
        headers: { ...this.#headers(apiKey), ...headers },
        body: bytes,
      });
      for await (const chunk of answer.body) if (text.length < 1000) text += chunk;
      status = answer.statusCode;
    } catch {
      // It counts as no answer.
    }
    if (apiKey === this.apiKey) this.statuses.set(status, (this.statuses.get(status) ?? 0) + 1);
    return { status, text };
  }

  /** Sends a request's head and nothing more, and never reads. */
  open(line: string, contentLength = 0, apiKey = this.apiKey): void {
    const headers = { host: "bench", ...this.#headers(apiKey), "content-length": contentLength };
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    this.connect().write(`${line} HTTP/1.1\r\n${lines.join("")}\r\n`);
  }

  connect(): Socket {
    const socket = connect(Number(new URL(this.url).port), "127.0.0.1").on("error", () => {});
    this.#sockets.push(socket);
    return socket.pause();
  }

  /** Keeps so many of `step` going until the scene is over. */
  async keep(count: number, step: () => Promise<unknown>): Promise<void> {
    const loop = async () => {
      while (!this.#isOver) await step();
    };
    const loops: Promise<void>[] = [];
    await rampUp(count, () => loops.push(loop()));
    await Promise.race([Promise.all(loops), this.over]);
  }

  /** The longest that `step` takes, when it is done every 100 ms. */
  async longest(what: string, most: number, step: () => Promise<unknown>): Promise<void> {
    let value = 0;
    while (!this.#isOver) {
      const began = performance.now();
      await step();
      value = Math.max(value, performance.now() - began);
      await sleep(100);
    }
    this.harms.push({ what, value, most });
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await this.#pool.destroy();
  }

  #headers(apiKey: string) {
    return { "x-api-key": apiKey, "content-type": "application/json", "idempotency-key": randomUUID() };
  }
}

/** So many connections are opened at once, and any more at a steady rate. */
const BURST = 200;
const EVERY_MS = 1;

export async function rampUp(count: number, open: (number: number) => unknown): Promise<void> {
  const began = performance.now();
  for (let i = 0; i < count; i++) {
    const earlyMs = began + (i - BURST) * EVERY_MS - performance.now();
    if (earlyMs > 0) await sleep(earlyMs);
    open(i);
  }
}

export async function newCustomer({ url }: Oncegate, credit: number, api = "shop") {
  const { id } = await ops<{ id: string }>(url, "/customers", { api, name: "Customer", plan: "default" });
  if (credit > 0) await ops(url, `/customers/${id}/credits`, { amount: credit, note: "For the benchmark" });
  const { secret } = await ops<{ secret: string }>(url, `/customers/${id}/api-keys`, {});
  const spent = async () => credit - (await ops<{ balance: number }>(url, `/customers/${id}`)).balance;
  return { id, apiKey: secret, spent };
}

export async function until(what: string, isDone: () => Promise<boolean>, seconds = 120): Promise<void> {
  const deadline = performance.now() + seconds * 1000;
  while (!(await isDone())) {
    if (performance.now() > deadline) throw new Error(`After ${seconds} s, still waiting for ${what}`);
    await sleep(20);
  }
}

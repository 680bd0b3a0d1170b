import { KIB } from "../util/units.ts";
import type { Quantities, Reader } from "./types.ts";

/** Something that an operator should know about a report. */
export interface Fault {
  kind: "unreadable" | "invalid" | "estimated";
  message: string;
}

/** Who cut an answer, as far as the charge is concerned. */
export type Cutter = "backend" | "caller";

export interface MeteredUse {
  usage: Quantities;
  estimated: boolean;
}

const quoted = (value: unknown) => (typeof value === "string" ? JSON.stringify(value.slice(0, 80)) : typeof value);

/** What one answer has reported so far. Nothing that it is given makes it throw. */
export class Reading {
  readonly #reader: Reader | undefined;
  readonly #refuse: (name: string, quantity: number) => string | undefined;
  readonly #reported: Quantities = {};
  #measured = 0;
  /** What the answer has said about its own end. An error outweighs anything that follows it. */
  ending: "failed" | "complete" | undefined;
  /** The first of each kind. */
  readonly faults: Fault[] = [];

  /** `refuse` says why a number cannot be charged for, if it cannot. */
  constructor(reader: Reader | undefined, refuse: (name: string, quantity: number) => string | undefined) {
    this.#reader = reader;
    this.#refuse = refuse;
  }

  report(quantities: unknown): void {
    if (quantities === undefined || quantities === null) return;
    if (typeof quantities !== "object" || Array.isArray(quantities) || quantities instanceof Promise) {
      if (quantities instanceof Promise) quantities.catch(() => {});
      this.fault("invalid", "A report must be an object of numbers, such as { seconds: 12.5 }, and not a promise.");
      return;
    }
    for (const [name, quantity] of Object.entries(quantities)) {
      if (quantity === undefined) continue;
      const why = whyNoQuantity(quantity) ?? this.#refuse(name, quantity);
      // Adding 0 turns -0 into 0.
      if (why === undefined) this.#reported[name] = quantity + 0;
      else if (quantity !== 0) this.fault("invalid", `${quoted(name)} was left out, because it ${why}.`);
    }
  }

  /** Reads a JSON answer or an event's data, and returns its value if it had to be parsed. */
  read(data: string, abridged = false): unknown {
    const reader = this.#reader;
    if (!reader) return undefined;
    const text = reader.onlyText?.exec(data)?.[1];
    if (text !== undefined) {
      this.#measured += Buffer.byteLength(text);
      return undefined;
    }
    if (data === reader.lastEvent) this.ending ??= "complete";
    const value = data === reader.lastEvent ? undefined : this.#parse(data, reader);
    if (value !== undefined) this.readValue(value, abridged);
    return value;
  }

  /** The same for what has been parsed already. */
  readValue(value: unknown, abridged = false): void {
    const reader = this.#reader;
    if (!reader) return;
    try {
      const report = reader.read(value);
      this.report(report);
      if (abridged && !report) this.fault("unreadable", "An event was too large to read whole, and reported nothing.");
      this.#measured += reader.measure?.(value) ?? 0;
      if (this.ending !== "failed") this.ending = reader.ending?.(value) ?? this.ending;
    } catch (error) {
      const cause = error instanceof Error ? error.message : quoted(error);
      this.fault("unreadable", `The meter's read function threw: ${cause}`);
    }
  }

  fault(kind: Fault["kind"], message: string): void {
    if (!this.faults.some((fault) => fault.kind === kind)) this.faults.push({ kind, message: message.slice(0, KIB) });
  }

  get hasReport(): boolean {
    return Object.keys(this.#reported).length > 0;
  }

  /** What to charge for. */
  used(estimate: Quantities, cutBy: Cutter | null): MeteredUse {
    const reported = this.#reported;
    if (cutBy === "backend") return { usage: reported, estimated: false };

    const guess = this.#reader?.guess;
    // A report from the start of an answer says little about how far it got before its caller left.
    const isFinal = cutBy === null || !guess || this.ending === "complete";
    if (this.hasReport && isFinal) return { usage: reported, estimated: false };
    if (cutBy === null) this.fault("estimated", "A whole answer reported no usage, so an estimate was charged.");
    const guesses = guess && (cutBy === "caller" || this.#measured > 0);
    return { usage: guesses ? guess({ reported, estimate, measured: this.#measured }) : estimate, estimated: true };
  }

  #parse(data: string, reader: Reader): unknown {
    try {
      return JSON.parse(data);
    } catch {
      // In a stream of unknown format, plain text between the JSON events is no fault.
      if (reader.ending || data.startsWith("{")) this.fault("unreadable", "An answer or an event was not valid JSON.");
      return undefined;
    }
  }
}

function whyNoQuantity(value: unknown): string | undefined {
  if (typeof value !== "number") return `is not a number but ${value === null ? "null" : quoted(value)}`;
  if (Number.isNaN(value)) return "is not a number";
  if (value < 0) return `is negative (${value})`;
  return value > Number.MAX_SAFE_INTEGER ? `is too large (${value})` : undefined;
}

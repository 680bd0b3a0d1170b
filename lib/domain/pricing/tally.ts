import type { MeterTerms } from "../../../db/tables/metering.ts";
import type { QuotaChange } from "../../../db/tables/operations.ts";
import type { HandlerResult } from "../../base/config/types.ts";
import type { Members } from "../../base/http/json-text.ts";
import { type HeaderMap, header } from "../../base/http/message.ts";
import { Reading } from "../../base/meter/reading.ts";
import type { Quantities, Reader } from "../../base/meter/types.ts";
import type { StreamFormat } from "../../base/stream/events.ts";
import { MAX_AMOUNT } from "../../base/util/amounts.ts";
import { EMPTY } from "../../base/util/bytes.ts";
import type { EventType } from "../attention/types.ts";
import type { Caller } from "../customers/caller.ts";
import { AnswerReader, formatOf } from "./answer-reader.ts";
import type { Used } from "./charge.ts";
import { rateOf } from "./meter-terms.ts";
import { wholeAmount } from "./quote.ts";
import { itemsIn, numberIn, reportInComment } from "./reports.ts";

/** How a piece of metered work is read and priced. */
export interface Metered {
  terms: MeterTerms;
  reader: Reader | undefined;
  /** Members that are set in the request's body to ask for usage, which its caller does not expect. */
  asks: Members | undefined;
  /** What it is charged for, once it has succeeded. */
  usage?: Quantities;
}

/** How a success reached its caller: whole, cut by one side, or not at all and with no replay to follow. */
export type Delivery = "whole" | "cut_by_backend" | "cut_by_caller" | "lost";

/** A report that could not be used. The work is done by then, so that is no reason to fail it. */
export interface BadReport {
  type: EventType;
  detail: string;
}

/** Reads what the work says that it used: in its answer's headers, in a handler's result, and in the body. */
export class Tally {
  /** Null while there are none, as for nearly every call. */
  badReports: BadReport[] | null = null;
  #charge: number | null = null;
  #quotas: Record<string, number> | null = null;
  readonly #metered: { terms: MeterTerms; reader: Reader | undefined; reading: Reading } | undefined;
  readonly #body: AnswerReader | undefined;
  #ended = false;

  constructor(headers: Partial<HeaderMap>, priced: boolean, metered: Metered | null) {
    const { terms, reader, asks } = metered ?? {};
    const reading = terms && new Reading(reader, (name, quantity) => whyUnpriced(terms, name, quantity));
    this.#metered = reading && { terms, reader, reading };
    for (const name of REPORT_HEADERS) {
      const text = header(headers, name);
      if (text !== undefined && (priced || name !== "oncegate-charge")) this.#readReport(name, text);
    }

    const format = priced ? formatOf(headers) : undefined;
    if (format !== "events" && !(format && reader)) return;
    this.#body = new AnswerReader(format, {
      reading: reader && reading,
      isExtra: asks ? reader?.isExtra : undefined,
      onComment: (comment) => {
        const report = reportInComment(comment);
        if (report) this.#readReport(report.name, report.text);
      },
    });
  }

  /** A handler's result wins over its headers. It is the user's own code, so a bad charge or quota in it throws. */
  readResult({ charge, usage, quota }: HandlerResult): void {
    if (charge !== undefined && !(Number.isFinite(charge) && charge >= 0)) {
      throw new TypeError(`A handler's charge must be a number, not negative, but was ${charge}`);
    }
    if (charge !== undefined) this.#readCharge(charge);
    if (usage !== undefined) this.#readUsage(usage);
    for (const name in quota) wholeAmount(Math.abs(quota[name] as number), `quota "${name}"`);
    this.#quotas = quota ?? this.#quotas;
  }

  /** Takes each chunk of a streamed body, and returns the bytes for the caller. */
  pass(chunk: Uint8Array): Uint8Array {
    return this.#body ? this.#body.pass(chunk) : chunk;
  }

  /** For a streamed body that came whole. Returns the last bytes for the caller. */
  end(): Uint8Array {
    this.#ended = true;
    return this.#body ? this.#body.end() : EMPTY;
  }

  passWhole(body: Uint8Array): Uint8Array {
    this.#ended = true;
    return this.#body ? this.#body.passWhole(body) : body;
  }

  /** For a whole answer that its caller has parsed. */
  readValue(value: unknown): void {
    this.#ended = true;
    this.#metered?.reading.readValue(value);
  }

  /** Undefined if the body is not read. */
  get format(): StreamFormat | undefined {
    return this.#body?.format;
  }

  get changesQuotas(): boolean {
    return this.#quotas !== null;
  }

  /** Whether anything has been reported that can be charged for. */
  get reported(): boolean {
    return this.#metered ? this.#metered.reading.hasReport : this.#charge !== null;
  }

  /** Whether a stream reported an error, or ended without saying that it was complete where its format does say so. */
  get failed(): boolean {
    if (!this.#metered?.reader?.ending || this.#body?.format !== "events") return false;
    const { ending } = this.#metered.reading;
    return ending === "failed" || (this.#ended && ending === undefined);
  }

  /** Once the body has passed, or been cut. */
  used(caller: Caller | null, delivery: Delivery = "whole"): Used {
    const quotas: QuotaChange[] = [];
    for (const name in this.#quotas) {
      const quota = caller?.quotas.get(name);
      if (quota && !quota.counts) quotas.push({ name, amount: this.#quotas[name] ?? 0, monthly: quota.monthly });
      else this.#refuse("quota.misreported", `The plan has no quota ${quoted(name)} that an answer may report.`);
    }
    if (delivery === "lost") return { charge: 0, metered: { usage: {}, estimated: false }, quotas };
    if (!this.#metered) return { charge: this.#charge ?? (delivery === "cut_by_backend" ? 0 : null), quotas };

    const { terms, reading } = this.#metered;
    const brokeOff = delivery === "cut_by_backend" || this.failed;
    const metered = reading.used(terms.estimate, delivery === "cut_by_caller" ? "caller" : brokeOff ? "backend" : null);
    for (const { kind, message } of reading.faults) this.#refuse(`usage.${kind}`, message);
    return { charge: null, metered, quotas };
  }

  #readReport(name: string, text: string): void {
    if (name === "oncegate-charge") this.#readCharge(numberIn(text));
    else if (name === "oncegate-usage") this.#readUsage(Object.fromEntries(itemsIn(text)));
    else this.#readQuotas(text);
  }

  #readCharge(charge: number | string): void {
    if (this.#metered) this.#refuse("charge.misreported", "A metered route takes usage, and ignores a charge.");
    else if (typeof charge === "number" && charge >= 0 && charge < Infinity) this.#charge = charge + 0;
    else this.#refuse("charge.misreported", `The charge ${quoted(charge)} cannot be read, and was ignored.`);
  }

  #readUsage(usage: unknown): void {
    if (this.#metered) this.#metered.reading.report(usage);
    else this.#refuse("usage.invalid", "The route has no meter, so its usage was ignored.");
  }

  #readQuotas(text: string): void {
    const amounts: [string, number][] = [];
    for (const [name, amount] of itemsIn(text)) {
      if (Number.isSafeInteger(amount)) amounts.push([name, amount as number]);
      else this.#refuse("quota.misreported", `The amount of ${quoted(name)} is no whole number, and was ignored.`);
    }
    this.#quotas = Object.fromEntries(amounts);
  }

  #refuse(type: EventType, detail: string): void {
    this.badReports ??= [];
    if (!this.badReports.some((report) => report.type === type)) this.badReports.push({ type, detail });
  }
}

const REPORT_HEADERS = ["oncegate-charge", "oncegate-usage", "oncegate-quota"];

const quoted = (value: number | string) => JSON.stringify(`${value}`.slice(0, 80));

function whyUnpriced(terms: MeterTerms, name: string, quantity: number): string | undefined {
  const rate = rateOf(terms, name);
  if (rate === undefined) return "has no rate";
  return (quantity * rate) / terms.per > MAX_AMOUNT ? `would cost more than any call may (${quantity})` : undefined;
}

import type { QuotaChange } from "../../../db/tables/operations.ts";
import type { Route } from "../../base/config/route.ts";
import type { HandlerResult } from "../../base/config/types.ts";
import { type HeaderMap, header, mediaType } from "../../base/http/message.ts";
import { EMPTY, utf8 } from "../../base/util/bytes.ts";
import type { Caller } from "../customers/caller.ts";
import type { Used } from "./charge.ts";
import { isPriced, wholeAmount } from "./quote.ts";

const TAIL_BYTES = 256;

/** How a success reached its caller: whole, cut by one side, or not at all and with no replay to follow. */
export type Delivery = "whole" | "cut_by_backend" | "cut_by_caller" | "lost";

/** Told of a report that is ignored. The work is done by then, so that is no reason to fail it. */
export type OnBadReport = (message: string, report: string) => void;

/** Reads what the work says that it used: in its answer's headers, in a handler's result, and in the body. */
export class Tally {
  readonly #onBadReport: OnBadReport;
  #charge: number | null = null;
  #quotas: Record<string, number> | null = null;
  /** The end of an event stream, where a charge may be reported. Null for any other body. */
  #tail: Uint8Array | null;

  constructor(route: Route, headers: Partial<HeaderMap>, onBadReport: OnBadReport) {
    this.#onBadReport = onBadReport;
    this.#tail = isPriced(route) && mediaType(headers) === "text/event-stream" ? EMPTY : null;
    const charge = header(headers, "oncegate-charge");
    const quota = header(headers, "oncegate-quota");
    if (charge !== undefined) this.#readCharge(charge);
    if (quota !== undefined) this.#readQuotas(quota);
  }

  /** A handler's result wins over its headers. It is the user's own code, so a bad amount in it throws. */
  readResult({ charge, quota }: HandlerResult): void {
    if (charge !== undefined) this.#charge = wholeAmount(charge, "charge");
    for (const name in quota) wholeAmount(Math.abs(quota[name] as number), `quota "${name}"`);
    this.#quotas = quota ?? this.#quotas;
  }

  /** Takes each chunk of a streamed body, or all of a buffered one, and returns the bytes for the caller. */
  pass(chunk: Uint8Array): Uint8Array {
    this.#tail &&= Buffer.concat([this.#tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    return chunk;
  }

  get changesQuotas(): boolean {
    return this.#quotas !== null;
  }

  /** Whether the body has reported an error. */
  get failed(): boolean {
    return false;
  }

  /** Whether the work has said what it used. */
  get reported(): boolean {
    return this.#reportedCharge() !== null;
  }

  /** Once the body has passed. */
  used(caller: Caller | null, delivery: Delivery = "whole"): Used {
    const quotas: QuotaChange[] = [];
    for (const name in this.#quotas) {
      const monthly = caller?.quotas.get(name)?.monthly;
      if (monthly !== undefined) quotas.push({ name, amount: this.#quotas[name] ?? 0, monthly });
      else this.#onBadReport("The answer reports a quota that the caller's plan lacks", name);
    }
    if (delivery === "lost") return { charge: 0, quotas };
    return { charge: this.#reportedCharge() ?? (delivery === "cut_by_backend" ? 0 : null), quotas };
  }

  #reportedCharge(): number | null {
    const comment = this.#tail && /(?:^|[\r\n]): ?oncegate-charge +(\d{1,15})\s*$/i.exec(utf8(this.#tail))?.[1];
    return comment ? Number(comment) : this.#charge;
  }

  #readCharge(text: string): void {
    if (/^\d{1,15}(\.0+)?$/.test(text.trim())) this.#charge = Number(text);
    else this.#unreadable("Oncegate-Charge", text);
  }

  #readQuotas(text: string): void {
    const amounts: [string, number][] = [];
    for (const item of text.split(/[,;]/).filter((item) => item.trim())) {
      const [, name, amount] = /^\s*([\w.-]+)\s*=\s*([+-]?\d{1,15})\s*$/.exec(item) ?? [];
      if (name) amounts.push([name, Number(amount)]);
      else this.#unreadable("Oncegate-Quota", item);
    }
    this.#quotas = Object.fromEntries(amounts);
  }

  #unreadable(name: string, report: string): void {
    this.#onBadReport(`The answer's ${name} header cannot be read, and is ignored`, report);
  }
}

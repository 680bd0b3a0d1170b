import type { Api } from "../base/config/api.ts";
import type { Meter } from "../base/config/meter.ts";
import { DEFAULT_OUTPUT_CAP } from "../base/meter/readers/llm.ts";
import { formatCost, type Unit } from "../base/util/amounts.ts";
import { toDecimal } from "../base/util/decimal.ts";
import { errorName } from "./retries.ts";
import type { Block, Topic } from "./types.ts";
import { code, listed, sentences } from "./words.ts";

const number = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 20 });

/** A metered route's price, in a few words. Rates that a function gives may be another customer's, and are not shown. */
export function meterFact({ rates, per, readerName }: Meter, unit: Unit): string {
  if (typeof rates === "function") return readerName ? "Priced by the token and the model" : "Priced by use";
  const each = Object.entries(rates).map(
    ([name, rate]) => `${formatCost(toDecimal(rate), unit)} for ${per === 1 ? "each of" : number(per)} ${code(name)}`,
  );
  return `Costs ${listed(each)}`;
}

export function meteringTopic({ contract, routes }: Api): Topic {
  const meters = routes.flatMap(({ meter }) => meter ?? []);
  const tokens = meters.some(({ readerName }) => readerName);
  const stops = routes.some(({ meter, onHangUp }) => meter && onHangUp === "stop");
  const blocks: Block[] = [
    sentences(
      "A route that is priced by use is charged for what the call used, at the rates in force when it started.",
      "While it runs, the cost of an estimate is set aside. Errors and replays are free.",
      `A call that has no price, such as one for an unknown model, gets ${errorName(contract, "validation_error")}.`,
    ),
    sentences(
      "Costs are exact, and your balance is a whole number: what is left of a cost below one unit is carried to your",
      "next charge. So one small call may be charged 0 and the next 1, and your total is never more than what you used.",
    ),
  ];
  if (tokens) {
    blocks.push(
      sentences(
        "Tokens are counted as `input`, `cached_input`, `cache_write` and `output`, which do not overlap.",
        `The estimate is your prompt and your cap on the output, or ${number(DEFAULT_OUTPUT_CAP)} tokens if you give none.`,
        "Set a cap such as `max_tokens` if your balance or your rate limit is nearly spent.",
      ),
    );
  }
  blocks.push({
    columns: ["If a streamed answer", "You pay for"],
    rows: [
      ["Ends whole", "What it used."],
      ["Breaks off or reports an error on our side", "The use that it had reported by then, which is often none."],
      [
        "Is closed by you",
        sentences(
          stops && "Without an idempotency key, the work stops within two seconds.",
          tokens
            ? "You pay for the input, and for the output made until it stopped, both estimated from the text if need be."
            : "You pay for what it used, or the estimate if it never says.",
        ),
      ],
    ],
  });
  return { id: "metering", title: "Prices by use", blocks };
}

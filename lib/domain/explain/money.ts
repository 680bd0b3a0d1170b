import { formatAmount } from "../../base/util/amounts.ts";
import type { LedgerEntry } from "../billing/ledger.ts";
import { isBound, isUnfinished } from "../operations/states.ts";
import { chargeOf, type Facts, forOperators } from "./facts.ts";
import { costInWords } from "./usage.ts";
import { asSentence, sentences, when } from "./words.ts";

export const NOT_CHARGED = "Nothing was charged.";

/** What an operation cost by its ledger, or else what it has reserved. */
export function moneyInWords(facts: Facts): string {
  const charge = chargeOf(facts);
  if (!charge) return reservation(facts) ?? NOT_CHARGED;
  if (charge.cost === "0" && charge.amount === 0) return "Nothing was charged: the work has no usage to pay for.";
  return sentences(charged(charge, facts), costInWords(charge, facts), refunds(charge, facts));
}

function charged(charge: LedgerEntry, { request, api }: Facts): string {
  const amount = formatAmount(Math.abs(charge.amount), api.unit);
  if (!request || request.id === charge.requestId) return `It was charged ${amount}.`;
  const payer = request.outcome === "conflict" ? "the first call" : "the operation";
  return `This request was not charged: ${payer} was charged ${amount} once, on request ${charge.requestId}.`;
}

function refunds(charge: LedgerEntry, facts: Facts): string {
  const entries = facts.ledger.filter(({ kind }) => kind === "refund");
  const left = entries.reduce((rest, { amount }) => rest - amount, -charge.amount);
  const inUnit = (amount: number) => formatAmount(amount, facts.api.unit);
  const inParts = entries.length > 1 || (entries.length === 1 && left > 0);
  return sentences(
    ...entries.flatMap(({ amount, createdAt, note }) => [
      `${inParts ? `A refund of ${inUnit(amount)} was made` : "That was refunded"} ${when(createdAt)}.`,
      forOperators(facts, note && `Its note says: ${asSentence(note)}`),
    ]),
    inParts && (left > 0 ? `That leaves ${inUnit(left)} paid.` : "That is all of it."),
  );
}

function reservation({ operation, request, api, now }: Facts): string | undefined {
  // A hold that has expired keeps its reservation until the sweeper comes, but can no longer be charged.
  if (!operation?.reserved || !(isUnfinished(operation) || isBound(operation, now))) return undefined;
  const isMetered = api.routes.some(({ name, meter }) => meter && name === operation.route);
  const [what, charged] = isMetered ? ["estimated cost", "what it uses is charged"] : ["price", "is charged"];
  const reserved = `${what}, ${formatAmount(operation.reserved, api.unit)}, is reserved, and ${charged} only if the work succeeds.`;
  return request?.outcome === "conflict"
    ? `This request was not charged. The first call's ${reserved}`
    : `Nothing has been charged yet. The ${reserved}`;
}

import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, SECOND } from "../../base/util/time.ts";
import { ROUTES, startHeldShop } from "./testing/shop.ts";

// STORY_SEED and STORY_RUNS explore further than the suite has time for.
const SEED = Number(process.env.STORY_SEED ?? 1);
const RUNS = Number(process.env.STORY_RUNS ?? 60);

const ENDINGS = ["success", "measured", "failure", "refusal", "proxy", "dropped", "cut", "cut_after_report"];
const pick = fc.nat(2);
const of = (weight, kind, fields = {}) => ({ weight, arbitrary: fc.record({ kind: fc.constant(kind), ...fields }) });
const step = fc.oneof(
  of(4, "call", {
    route: fc.constantFrom(...Object.keys(ROUTES)),
    key: fc.constantFrom("a", "b", "c", undefined),
    item: fc.nat(1),
  }),
  of(4, "retry", { pick, change: fc.constantFrom({}, {}, { item: 9 }) }),
  of(6, "end", { pick, ending: fc.constantFrom(...ENDINGS) }),
  of(2, "wait", { ms: fc.constantFrom(2 * SECOND, 40 * SECOND, DAY) }),
  of(4, "sweep", { finding: fc.constantFrom("ran", "not_run", undefined) }),
  of(1, "purge", { pick }),
  of(3, "resolve", { pick, as: fc.constantFrom("retryable", "charged", "free"), status: fc.constantFrom(201, 500) }),
  of(3, "refund", { pick, amount: fc.constantFrom(2, 3, undefined) }),
  of(1, "cancel", { pick }),
  of(1, "revive", { pick }),
);

/** Every amount in the text, with the words that say what it is. */
const amountsIn = (text) =>
  [...text.matchAll(/(charged|refund of|leaves|price,|cost,?| at|steps of)? ([\d.]+) credits?/g)].map(
    ([, what, amount]) => [what?.replace("cost,", "price,").trim(), Number(amount)],
  );

function expectLedgersAmounts({ explanation, operation }, entries) {
  // A stream that was cut before it reported anything has an entry of nothing.
  const charge = entries.find(({ kind, amount, cost }) => kind === "charge" && (amount < 0 || Number(cost) > 0));
  const refunds = entries.filter(({ kind }) => kind === "refund").map(({ amount }) => amount);
  const left = refunds.reduce((rest, amount) => rest - amount, -charge?.amount);
  const isRefundedWhole = refunds.length === 1 && left === 0;
  const reserved = /is reserved/.test(explanation) ? [["price,", operation.reserved]] : [];
  const parts = isRefundedWhole ? [] : refunds.map((amount) => ["refund of", amount]);
  const used = charge?.cost
    ? [
        ["at", charge.rates.pages],
        ["cost", Number(charge.cost)],
      ]
    : [];
  if (charge?.cost && Number(charge.cost) !== -charge.amount) used.push(["steps of", 1]);
  const paid = [
    ["charged", -charge?.amount],
    ...used,
    ...parts,
    ...(parts.length > 0 && left > 0 ? [["leaves", left]] : []),
  ];
  expect(amountsIn(explanation), explanation).toEqual(charge ? paid : reserved);
  expect(/That was refunded/.test(explanation), explanation).toBe(isRefundedWhole);
  expect(/an estimate/.test(explanation), explanation).toBe(charge?.estimated ?? false);
  if (charge) expect(explanation).not.toMatch(/nothing (was|has been) charged|neither/i);
}

/** What a customer who does as it is told does next. */
function readAdvice(advice) {
  if (/with a new idempotency key/.test(advice)) return "new key";
  if (/^(Check whether|Do not send|Its answer cannot)/.test(advice)) return "nothing";
  return /same idempotency key|send it again/i.test(advice) ? "same key" : "nothing";
}

test.each(["standard", "sellraze"])(
  "under %s, every request's story names the ledger's amounts, and its advice never repeats work that is paid for",
  async (contract) => {
    const { newHistory, runs } = await startHeldShop(contract);
    const seen = new Set();
    const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 24 }), async (steps) => {
      const history = await newHistory();
      try {
        for (const one of steps) await history.take(one);
        // A live node renews its leases, which a wait has skipped. This contract would rerun a call whose lease had lapsed.
        if (contract === "sellraze") await history.take({ kind: "sweep" });
        for (const call of history.sent.filter(({ answer }) => answer)) {
          const told = await history.explain(call);
          const entries = (await history.ledger()).filter(({ operation_id: id }) => id && id === told.operation_id);
          expectLedgersAmounts(told, entries);

          const next = readAdvice(told.explanation_parts.advice);
          const isPaidFor = entries.length > 0 || (told.operation?.bound && told.operation.reserved > 0);
          seen.add(`${told.outcome}, ${isPaidFor ? "paid" : "unpaid"}: ${next}`);
          if (entries[0]?.cost) seen.add("metered");
          if (/gave the answer/.test(told.explanation)) seen.add("recovered");
          if (!isPaidFor) continue;
          expect(next, told.explanation).not.toBe("new key");
          if (next !== "same key") continue;
          const before = [runs.length, await history.ledger()];
          await history.send(call);
          expect([runs.length, await history.ledger()], told.explanation).toEqual(before);
          const again = await history.explain(history.sent.at(-1));
          expect(again.operation_id, told.explanation).toBe(told.operation_id);
        }
      } finally {
        await history.close();
      }
    });
    await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });

    // A generator that never reached these would prove nothing about them.
    const reached = ["conflict, paid: nothing", "in_progress, paid: same key", "executed, paid: nothing", "metered"];
    // This contract reruns, and so holds no key for `recover` to settle.
    if (contract !== "sellraze") reached.push("recovered");
    expect([...seen]).toEqual(expect.arrayContaining([...reached, "cut, paid: nothing"]));
  },
  240_000,
);

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DAY, HOUR, iso } from "../../base/util/time.ts";
import { DATABASES } from "../../testing/gate.ts";
import { startBilling } from "./testing/account.ts";
import { Model, nextMonth, PLANS } from "./testing/model.ts";

// MODEL_SEED and MODEL_RUNS explore further than the suite has time for.
const SEED = Number(process.env.MODEL_SEED ?? 1);
const RUNS = Number(process.env.MODEL_RUNS ?? 24);

const plan = fc.constantFrom(...Object.keys(PLANS));
const amount = fc.integer({ min: 1, max: 14 });
const reference = fc.constantFrom(null, null, null, "a", "b");
/** Counted back from the newest. */
const pick = fc.nat(2);
const of = (weight, kind, fields) => ({ weight, arbitrary: fc.record({ kind: fc.constant(kind), ...fields }) });

const step = fc.oneof(
  of(7, "buy", { amount, cheaper: fc.boolean() }),
  of(4, "hold", { amount }),
  of(4, "end", { pick, charged: fc.boolean() }),
  of(4, "grant", { amount, reference, lasts: fc.constantFrom(null, null, 0, HOUR, 9 * DAY, 45 * DAY) }),
  of(1, "debit", { amount, reference }),
  of(2, "refund", { pick, reference, amount: fc.option(fc.integer({ min: 1, max: 6 }), { nil: undefined, freq: 3 }) }),
  of(2, "reverse", { pick }),
  of(1, "plan", { plan }),
  of(1, "limit", { limit: fc.constantFrom(null, 0, 15, 30) }),
  of(5, "wait", { until: fc.constantFrom(HOUR, 9 * DAY, "last moment", "next month", "next month", 70 * DAY) }),
  of(1, "read", {}),
);

/** A reservation that outlasts its credit, which single steps seldom make by chance. */
const outlasting = fc.tuple(amount, amount).map(([granted, held]) => [
  { kind: "grant", amount: granted, reference: null, lasts: HOUR },
  { kind: "hold", amount: held },
  { kind: "wait", until: HOUR },
]);

const stretch = fc.oneof({ arbitrary: step, weight: 14 }, { arbitrary: outlasting, weight: 1 });
const steps = fc.array(stretch, { minLength: 1, maxLength: 60, size: "max" }).map((stretches) => stretches.flat());
const history = fc.record({ plan, steps });

const picked = (items, { pick }) => items.at(-1 - (pick % items.length));

/** What a grant, a debit, a refund or a reversal moved, in the model's terms. */
function moved({ status, headers, json }) {
  if (status !== 201) return [400, 409, 422].includes(status) ? "refused" : status;
  return headers["idempotent-replayed"] ? "repeated" : Math.abs(json.amount);
}

/** Takes one step in the gateway and in the model, and returns what both answered. */
async function take(step, { gate, account, model, holds, charges, grants }) {
  const agree = (actual, expected) => {
    expect(actual, JSON.stringify(step)).toEqual(expected);
    return typeof expected === "number" ? "done" : expected;
  };
  const { amount, reference } = step;
  const name = Symbol();

  switch (step.kind) {
    case "buy": {
      const charge = step.cheaper ? Math.ceil(amount / 2) : amount;
      const { status, json, headers } = await account.buy(amount, charge);
      const answer = agree(status === 200 ? "reserved" : json.code, model.reserve(name, amount));
      if (status !== 200) return answer;
      model.end(name, charge);
      charges.push({ name, requestId: headers["x-request-id"] });
      return answer;
    }
    case "hold": {
      const held = await account.hold(amount);
      if (held.operationId) holds.push({ ...held, name, amount });
      return agree(held.operationId ? "reserved" : held.json.code, model.reserve(name, amount));
    }
    case "end": {
      const held = picked(holds, step);
      if (!held) return undefined;
      holds.splice(holds.indexOf(held), 1);
      const outlasted = model.units.some(({ heldBy, grant }) => heldBy === held.name && grant.expiresAt <= model.now);
      expect((await (step.charged ? held.charge() : held.release())).status).toBe(200);
      model.end(held.name, step.charged ? held.amount : 0);
      if (step.charged) charges.push({ name: held.name, requestId: held.headers["x-request-id"] });
      return `${step.charged ? "charged" : "released"}${outlasted ? " after its credit's date" : ""}`;
    }
    case "grant": {
      const expiresAt = step.lasts === null ? null : model.now + step.lasts;
      const answer = await account.grant({ amount, reference, expires_at: expiresAt && iso(expiresAt) });
      if (moved(answer) === amount) grants.push({ name, id: answer.json.id });
      return agree(moved(answer), model.grant(name, amount, expiresAt, reference));
    }
    case "debit":
      return agree(moved(await account.debit({ amount, reference })), model.debit(amount, reference));
    case "refund": {
      const charge = picked(charges, step);
      if (!charge) return undefined;
      const entry = (await account.ledger("kind=charge")).find(({ request_id }) => request_id === charge.requestId);
      const answer = await account.refund(entry.operation_id, { amount, reference });
      return agree(moved(answer), model.refund(charge.name, amount, reference));
    }
    case "reverse": {
      const grant = picked(grants, step);
      return grant && agree(moved(await account.reverse(grant.id)), model.reverse(grant.name));
    }
    case "plan":
      model.setPlan(step.plan);
      return agree((await account.patch({ plan: step.plan })).status, 200);
    case "limit":
      model.ownLimit = step.limit;
      return agree((await account.patch({ spend_limit: step.limit })).status, 200);
    case "wait": {
      const named = { "last moment": nextMonth(model.now) - 1, "next month": nextMonth(model.now) };
      model.passTo(named[step.until] ?? model.now + step.until);
      return gate.clock.set(iso(model.now));
    }
    default:
      return expectSoundLedger(account, model);
  }
}

async function expectSameCustomer(account, model) {
  const { balance, reserved, spent, spend_limit, expiring } = await account.get();
  const byTime = {};
  for (const { amount, expires_at } of expiring) {
    byTime[Date.parse(expires_at)] = (byTime[Date.parse(expires_at)] ?? 0) + amount;
  }
  expect({ balance, reserved, spent, limit: spend_limit, expiring: byTime }).toEqual({
    ...{ balance: model.balance, reserved: model.reserved, spent: model.month.charged },
    ...{ limit: model.limit, expiring: model.expiring },
  });
}

async function expectSoundLedger(account, model) {
  let sum = 0;
  for (const { amount, balance } of await account.ledger()) {
    sum += amount;
    expect(balance).toBe(sum);
  }
  expect(sum).toBe(model.balance);
}

/** The model fixed each statement when its month ended, so agreeing with it later shows that the month never changed. */
async function expectSameStatements(account, model, months) {
  for (const month of months) expect(await account.statement(month), month).toMatchObject(model.closed.get(month));
  expect(await account.statement(iso(model.now).slice(0, 7))).toMatchObject(model.statement);
}

async function begin(gate, plan) {
  // Each history starts at the same point of a month, so that one that fails can be shrunk.
  gate.clock.set(iso(nextMonth(gate.clock.now()) + 14 * DAY));
  const account = await gate.open({ plan });
  const endpoint = { url: "https://hooks.example.com/", events: ["balance.low", "limit.near"] };
  expect((await gate.ops(`POST /customers/${account.id}/webhooks`, { body: endpoint })).status).toBe(201);
  return { gate, account, model: new Model(plan, gate.clock.now()), holds: [], charges: [], grants: [] };
}

describe.each(DATABASES)("on %s", (database) => {
  const runs = { seed: SEED, numRuns: RUNS };

  test("any history of calls, grants, expiries, refunds, reversals and plans does what the model does", async () => {
    const gate = await startBilling({ plans: PLANS }, { database });
    const seen = new Set();

    async function replay({ plan, steps }) {
      const world = await begin(gate, plan);
      const { account, model } = world;
      for (const step of steps) {
        const closed = model.closed.size;
        seen.add(`${step.kind} ${await take(step, world)}`);
        await expectSameCustomer(account, model);
        if (model.closed.size > closed)
          await expectSameStatements(account, model, [...model.closed.keys()].slice(closed));
      }
      await expectSameStatements(account, model, model.closed.keys());
      await expectSoundLedger(account, model);
      const { data } = (await gate.ops(`GET /webhook-deliveries?customer=${account.id}`)).json;
      expect(data.map(({ type }) => type).sort()).toEqual(model.events.toSorted());
      for (const event of model.events) seen.add(event);
    }
    await fc.assert(fc.asyncProperty(history, replay), runs);

    expect((await gate.ops("GET /check")).json).toMatchObject({ ok: true, problems: [] });
    // A generator that never reached these would prove nothing about them.
    expect([...seen]).toEqual(
      expect.arrayContaining([
        ...["buy insufficient_credits", "buy spend_limit_reached", "grant refused", "refund done", "reverse done"],
        ...["end charged after its credit's date", "end released after its credit's date", "limit.near"],
      ]),
    );
  }, 600_000);

  test("a customer who pays each amount due before the next month ends has no debt, and paid nothing twice", async () => {
    const gate = await startBilling({ plans: PLANS }, { database });
    let paidInAll = 0;

    async function replay({ plan, steps }, delay) {
      const world = await begin(gate, plan);
      const { account, model } = world;
      const unpaid = [];
      // Judged by the gateway's own figures, so that it does not rest on the model's reading of the formula.
      async function payBills() {
        for (const month of unpaid.splice(0)) {
          const { amount_due: amount } = await account.statement(month);
          if (amount === 0) continue;
          const ledger = await account.ledger();
          const { balance, expiring } = await account.get();
          const debt = expiring.reduce((sum, { amount }) => sum + amount, 0) - balance;
          // Credit that came since the month ended may have paid part of the bill early, but no payment may have.
          const since = ledger.filter((entry) => entry.created_at.slice(0, 7) > month && !entry.expires_at);
          const credited = since.filter(({ amount, note }) => amount > 0 && note !== "Payment");
          expect(amount).toBeLessThanOrEqual(debt + credited.reduce((sum, { amount }) => sum + amount, 0));
          await account.grant({ amount, reference: month, note: "Payment" });
          model.grant(month, amount, null);
          paidInAll += amount;
        }
      }
      async function wait(until) {
        const month = iso(model.now).slice(0, 7);
        await payBills();
        await take({ kind: "wait", until }, world);
        if (model.closed.has(month)) unpaid.push(month);
        if (!delay) await payBills();
      }

      for (const step of steps) {
        if (step.kind === "wait") await wait(step.until === 70 * DAY ? "next month" : step.until);
        // Taking a grant back by a debit and then again by a reversal makes a debt that no charge stands behind.
        else if (step.kind !== "debit") await take(step, world);
      }
      await wait("next month");
      await payBills();
      const { balance, expiring } = await account.get();
      expect(balance - expiring.reduce((sum, { amount }) => sum + amount, 0)).toBeGreaterThanOrEqual(0);
    }
    await fc.assert(fc.asyncProperty(history, fc.boolean(), replay), { ...runs, numRuns: Math.ceil(runs.numRuns / 2) });
    expect(paidInAll).toBeGreaterThan(0);
  }, 600_000);
});

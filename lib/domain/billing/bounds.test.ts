import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MAX_AMOUNT, MAX_BALANCE } from "../../base/util/amounts.ts";
import { DATABASES } from "../../testing/gate.ts";
import { tally, times } from "../../testing/http.ts";
import { startBilling } from "./testing/account.ts";

const plans = {
  postpaid: { billing: "postpaid" },
  rich: { grant: MAX_BALANCE - MAX_AMOUNT, allowance: MAX_AMOUNT },
};

const numbersIn = (value) =>
  typeof value === "number"
    ? [value]
    : value && typeof value === "object"
      ? Object.values(value).flatMap(numbersIn)
      : [];

/** Every figure that is stored, and every one that an operator is shown. */
async function expectSafeSums(gate) {
  const paths = ["/customers", "/statements", "/statements/totals", "/traffic", "/check"];
  for (const path of paths) {
    const { status, json } = await gate.ops(`GET ${path}`);
    expect([path, status, numbersIn(json).filter((n) => Math.abs(n) > Number.MAX_SAFE_INTEGER)]).toEqual([
      path,
      200,
      [],
    ]);
    if (path === "/check") expect(json.problems).toEqual([]);
  }
}

describe.each(DATABASES)("on %s", (database) => {
  test("a price past the bound is refused, and spoils no other call's reservation", async () => {
    const account = await (await startBilling({ plans }, { database })).open();
    const small = await account.hold(2);
    for (const price of [MAX_AMOUNT + 1, Number.MAX_SAFE_INTEGER, 1e300]) {
      const { status, json } = await account.hold(price);
      expect([status, json.max_price]).toEqual([400, MAX_AMOUNT]);
    }
    await small.charge();
    expect(await account.get()).toMatchObject({ balance: -2, reserved: 0 });
  });

  test("no history of the largest amounts takes a sum out of the safe integers", async () => {
    const gate = await startBilling({ plans }, { database });
    const amount = fc.constantFrom(1, MAX_AMOUNT - 1, MAX_AMOUNT, MAX_AMOUNT, Number.MAX_SAFE_INTEGER);
    const step = fc.record({ kind: fc.constantFrom("buy", "buy", "hold", "grant", "refund", "reverse"), amount });
    const history = fc.record({ plan: fc.constantFrom("postpaid", "rich"), steps: fc.array(step, { minLength: 8 }) });
    const refusals = new Set();

    async function replay({ plan, steps }) {
      // Each starts within a few of the largest prices of a bound.
      const account = await gate.open({ plan });
      if (plan === "postpaid") await times(98, () => account.buy(MAX_AMOUNT));
      let exact = BigInt((await account.get()).balance);
      for (const { kind, amount } of steps) {
        const [charge, grant] = [
          (await account.ledger("kind=charge")).at(-1),
          (await account.ledger("kind=grant")).at(0),
        ];
        const { status, json } = await {
          buy: () => account.buy(amount),
          hold: () => account.hold(amount),
          grant: () => account.grant({ amount }),
          refund: () => account.refund(charge?.operation_id),
          reverse: () => account.reverse(grant?.id),
        }[kind]();
        expect(status, json.detail).not.toBeOneOf([500, 503]);
        if (status === 200) exact -= BigInt(amount);
        else if (status === 201) exact += BigInt(json.amount);
        else refusals.add(`${kind} ${status}`);

        const { balance, reserved, spent } = await account.get();
        expect(BigInt(balance)).toBe(exact);
        expect(Math.max(balance, reserved - balance, spent + reserved)).toBeLessThanOrEqual(MAX_BALANCE);
      }
    }
    await fc.assert(fc.asyncProperty(history, replay), { seed: 1, numRuns: 8 });

    expect([...refusals]).toEqual(expect.arrayContaining(["buy 400", "buy 402", "grant 400"]));
    await expectSafeSums(gate);
  }, 120_000);

  test("sums over all customers and all calls stop at the largest safe integer", async () => {
    const gate = await startBilling({ plans }, { database });
    for (let i = 0; i < 10; i++) {
      const account = await gate.open();
      const buy = (key) => account.call("POST /buy", { key, body: { price: MAX_AMOUNT } });
      expect(tally(await times(101, (i) => buy(`k${i}`)))).toEqual({ 200: 100, 402: 1 });
      await times(100, () => buy("k0"));
      await times(2, () => account.buy(Number.MAX_SAFE_INTEGER));
      await gate.tick();
    }
    await expectSafeSums(gate);
    const most = Number.MAX_SAFE_INTEGER;
    expect((await gate.ops("GET /statements/totals")).json).toMatchObject({ charged: most, amount_due: most });
    expect(numbersIn((await gate.ops("GET /traffic")).json)).toContain(most);
  }, 120_000);
});

import { describe, expect, test } from "vitest";
import { DATABASES } from "../../testing/gate.ts";
import { caller, tally, times } from "../../testing/http.ts";
import { startBilling } from "./testing/account.ts";

const unit = { currency: "EUR", decimals: 2 };
const plans = {
  packs: {},
  postpaid: { billing: "postpaid" },
  free: { allowance: 100 },
  team: { billing: "postpaid", allowance: 5000, spendLimit: 8000 },
};
const movements = (ledger) => ledger.map(({ kind, amount, created_at }) => [kind, amount, created_at.slice(5, 13)]);

describe.each(DATABASES)("on %s", (database) => {
  const start = () => startBilling({ unit, plans }, { database });

  test("a payment's idempotency key grants it once, a day later and with another token too", async () => {
    const gate = await start();
    const account = await gate.open();
    const first = await account.grant({ amount: 500 }, { key: "pay_41" });
    const { secret } = (await gate.ops("POST /tokens", { body: { name: "Payments", role: "operator" } })).json;
    const otherToken = caller(gate.fetch, "http://gate.test/api/ops/v1", { authorization: `Bearer ${secret}` });
    const again = [await otherToken(`POST /customers/${account.id}/credits`, { key: "pay_41", body: { amount: 500 } })];
    await account.buy(20);
    gate.clock.advance("25h");
    again.push(await account.grant({ amount: 500 }, { key: "pay_41" }));
    await account.reverse(first.json.id);
    again.push(await account.grant({ amount: 500, reference: " pay_41 " }));

    for (const { status, json, headers } of again) {
      expect([status, json, headers["idempotent-replayed"]]).toEqual([201, first.json, "true"]);
    }
    const other = await account.grant({ amount: 600, reference: "pay_41" });
    expect([other.status, other.json.detail]).toEqual([
      422,
      `The reference "pay_41" was used in ${first.json.id}, for an amount of 5.00 EUR, not 6.00 EUR.`,
    ]);
    expect((await account.get()).balance).toBe(-20);
    expect((await gate.ops("GET /audit?action=credit.grant")).json.data).toHaveLength(1);
  });

  test("repeats that race on two nodes make one entry, for each call and each customer", async () => {
    const gate = await start();
    const other = database === "postgres" ? await startBilling({ unit, plans }, gate.shared) : gate;
    const [a, b] = [await gate.open({ balance: 100 }), await gate.open()];
    await a.buy(30);
    const [{ operation_id }] = await a.ledger("kind=charge");
    const paths = [`customers/${a.id}/credits`, `customers/${a.id}/debits`, `operations/${operation_id}/refund`];
    const send = (i) =>
      [gate, other][i % 2].ops(`POST /${[...paths, `customers/${b.id}/credits`][i >> 2]}`, {
        body: { amount: 7, reference: "r" },
      });

    const answers = await times(16, send);
    expect(tally(answers)).toEqual({ 201: 16 });
    expect(new Set(answers.map(({ json }) => json.id)).size).toBe(4);
    expect([(await a.get()).balance, (await b.get()).balance]).toEqual([77, 7]);
  });

  test("credit that was paid for is not invoiced again, and a mistaken grant can be reversed", async () => {
    const gate = await start();
    const account = await gate.open({ balance: 1000 });
    await account.buy(1000);
    await account.patch({ plan: "postpaid" });
    await account.buy(200);
    expect(await account.statement("2027-01")).toMatchObject({ charged: 1200, amount_due: 200 });

    await account.buy(1223);
    const mistake = await account.grant({ amount: 923 });
    gate.clock.set("2027-02-03T00:00Z");
    expect((await account.reverse(mistake.json.id, "Wrong customer")).json).toMatchObject({
      ...{ kind: "reversal", amount: -923, balance: -1423, grant_id: mistake.json.id, note: "Wrong customer" },
    });
    expect((await account.reverse(mistake.json.id)).status).toBe(409);
    const totalDue = async (month) => (await gate.ops(`GET /statements/totals?month=${month}`)).json.amount_due;
    expect([await totalDue("2027-01"), await totalDue("2027-02"), await totalDue("2027-03")]).toEqual([500, 923, 0]);
  });

  test("expiry spares what a job or a held key has reserved, and takes it once it is free", async () => {
    const routes = {
      "POST /jobs": { price: 10, job: { type: "report", backoff: [] }, handler: () => ({ body: {}, charge: 4 }) },
    };
    const gate = await startBilling({ unit, plans, routes }, { database });
    const account = await gate.open({ balance: 50 });
    await account.grant({ amount: 100, expires_at: "2027-01-16" });
    const held = await account.hold(30);
    await account.call("POST /jobs");
    gate.clock.set("2027-01-16T09:00Z");
    const expiring = [{ amount: 40, expires_at: "2027-01-16T00:00:00.000Z" }];
    expect(await account.get()).toMatchObject({ balance: 90, reserved: 40, expiring });
    expect((await account.buy(51)).json).toMatchObject({ code: "insufficient_credits", available: 50 });

    await account.buy(5);
    await gate.tick();
    await gate.idle();
    gate.clock.advance("1h");
    await held.release();
    expect(movements(await account.ledger()).slice(2)).toEqual([
      ["expiry", -60, "01-16T00"],
      ["charge", -5, "01-16T09"],
      ["charge", -4, "01-16T09"],
      ["expiry", -6, "01-16T09"],
      ["expiry", -30, "01-16T10"],
    ]);
    expect(await account.get()).toMatchObject({ balance: 45, reserved: 0, expiring: [] });
  });

  test("an allowance renews, follows a change of plan only upwards, and leaves nothing in idle months", async () => {
    const gate = await start();
    const account = await gate.open({ plan: "free" });
    await account.buy(40);
    for (const plan of ["team", "free", "team", "free"]) await account.patch({ plan });
    gate.clock.set("2027-05-10T08:00Z");
    expect((await gate.ops("GET /customers")).json.data).toMatchObject([{ balance: 100, spent: 0 }]);
    expect(movements(await account.ledger())).toEqual([
      ["grant", 100, "01-15T12"],
      ["charge", -40, "01-15T12"],
      ["grant", 4900, "01-15T12"],
      ["expiry", -60, "02-01T00"],
      ["expiry", -4900, "02-01T00"],
      ["grant", 100, "05-10T08"],
    ]);
  });

  test("a change of plan by authenticate grants no allowance that the config has since withdrawn", async () => {
    const authenticate = ({ headers }) => ({ customer: "acme", plan: headers.get("x-plan") });
    const buy = (gate, plan) => gate.call("POST /buy", { body: { price: 1 }, headers: { "x-plan": plan } });
    const before = await startBilling({ plans, authenticate }, { database });
    await buy(before, "team");
    before.clock.set("2027-05-10T08:00Z");
    const after = await startBilling({ plans: { ...plans, team: { allowance: 300 } }, authenticate }, before.shared);
    await buy(after, "free");
    expect((await after.ops("GET /customers")).json.data).toMatchObject([{ plan: "free", balance: 299 }]);
  });

  test("a spend limit admits exactly what it covers, however many ask at once, and never refuses a replay", async () => {
    const gate = await start();
    const account = await gate.open({ plan: "team" });
    const buy = (i) => account.call("POST /buy", { key: `k${i}`, body: { price: 1500 } });
    await buy(0);
    await account.hold(1000);
    expect(tally(await times(12, (i) => buy(i + 1)))).toEqual({ 200: 3, 402: 9 });
    expect((await buy(0)).status).toBe(200);
    expect((await buy(99)).json).toMatchObject({
      code: "spend_limit_reached",
      detail:
        "This call costs 15.00 EUR, and the account has 10.00 EUR left of its monthly spend limit of 80.00 EUR. Nothing ran.",
    });
    await account.patch({ spend_limit: 8500 });
    expect((await buy(99)).status).toBe(200);
    expect((await account.patch({ spend_limit: null })).json).toMatchObject({ spend_limit: 8000, spent: 7500 });
  });

  test("a node whose clock is behind does not write into a month that is over", async () => {
    const gate = await start();
    const account = await gate.open({ plan: "postpaid" });
    gate.clock.set("2027-02-01T00:00:00.500Z");
    await account.buy(3);
    gate.clock.set("2027-01-31T23:59:59.900Z");
    await account.buy(4);
    expect((await account.ledger()).map(({ balance }) => balance)).toEqual([-3, -7]);
    expect(await account.statement("2027-01")).toMatchObject({ charged: 0, amount_due: 0 });
    expect(await account.statement("2027-02")).toMatchObject({ charged: 7, amount_due: 7 });
  });
});

test("a wrong amount, date or reference is named, in the API's unit, and changes nothing", async () => {
  const gate = await startBilling({ unit, plans });
  const account = await gate.open({ balance: 1500 });
  await account.buy(500);
  const ledger = await account.ledger();
  const { id, operation_id } = ledger[1];
  const refusals = [
    [account.grant({ amount: 1.5 }), "amount: Expected a whole number of the API's smallest unit"],
    [account.grant({ amount: 0 }), "amount: Must be at least 1"],
    [account.grant({ amount: 1e14 }), "amount: Must be at most 10,000,000,000,000"],
    [account.grant({ amount: 5, expires_at: "2027-02-30" }), "expires_at: Expected a time in ISO 8601"],
    [account.grant({ amount: 5, expires_at: "2027-01-02" }), "expires_at: 2027-01-02T00:00:00.000Z has passed already"],
    [account.grant({ amount: 5, reference: "" }), "reference: Must not be empty"],
    [account.debit({ amount: 1001 }), "amount: Only 10.00 EUR is available to take back, not 10.01 EUR"],
    [account.refund(operation_id, { amount: 501 }), "amount: Only 5.00 EUR of the charge is left to refund"],
    [account.reverse(id), `Only a grant can be reversed, and ${id} is an entry of kind charge.`],
    [account.reverse("led_nope"), "There is no ledger entry led_nope."],
    [account.buy(1001), "This call costs 10.01 EUR, and the account has 10.00 EUR available."],
  ];
  for (const [answer, message] of refusals) expect((await answer).json.detail).toContain(message);
  expect(await account.ledger()).toEqual(ledger);
});

test("a CSV keeps its whole units, and adds the currency and the decimal amounts", async () => {
  const gate = await startBilling({ unit, plans });
  const account = await gate.open({ plan: "postpaid" });
  await account.buy(1205);
  async function firstRow(path) {
    const [names, cells] = (await gate.ops(`GET ${path}?format=csv`)).text.split("\r\n").map((line) => line.split(","));
    return Object.fromEntries(names.map((name, i) => [name, cells[i]]));
  }
  const currency = "EUR";
  const entry = { amount: "-1205", currency, amount_decimal: "-12.05", balance_decimal: "-12.05" };
  expect(await firstRow(`/customers/${account.id}/ledger`)).toMatchObject(entry);
  const statement = { charged: "1205", currency, refunded_decimal: "0.00", amount_due_decimal: "12.05" };
  expect(await firstRow("/statements")).toMatchObject(statement);
  expect(await firstRow("/requests")).toMatchObject({ charged: "1205", currency, charged_decimal: "12.05" });
});

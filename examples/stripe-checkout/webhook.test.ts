import fc from "fast-check";
import Stripe from "stripe";
import { expect, test } from "vitest";
import { startBilling } from "../../lib/domain/billing/testing/account.ts";
import { ADMIN_TOKEN } from "../../lib/testing/gate.ts";
import { sendJson, startBackend } from "../../lib/testing/http.ts";
import { stripeWebhook } from "./webhook.ts";

const SECRET = "whsec_for_tests";
const seconds = (time) => Date.parse(time) / 1000;

async function start() {
  const gate = await startBilling({ unit: { currency: "USD", decimals: 2 }, plans: { packs: {} } });
  const ops = await startBackend(async ({ method, url, headers, body }, response) => {
    const answer = await gate.fetch(new Request(`http://gate.test${url}`, { method, headers, body }));
    sendJson(response, answer.status, await answer.json());
  });
  // Stands in for the one call that the webhook makes to Stripe.
  const sessions = [];
  const api = await startBackend(({ url }, response) => {
    const asked = new URL(url, api.url).searchParams.get("payment_intent");
    sendJson(response, 200, { object: "list", data: sessions.filter((session) => session.payment_intent === asked) });
  });
  const stripe = new Stripe("sk_test_x", { protocol: "http", host: "127.0.0.1", port: new URL(api.url).port });
  const webhook = stripeWebhook({ stripe, secret: SECRET, ops: { url: `${ops.url}/api/ops/v1`, token: ADMIN_TOKEN } });

  async function deliver([type, object], secret = SECRET) {
    const payload = JSON.stringify({ id: "evt_1", object: "event", type, data: { object } });
    const headers = { "stripe-signature": stripe.webhooks.generateTestHeaderString({ payload, secret }) };
    return (await webhook(new Request("http://shop.test/stripe", { method: "POST", headers, body: payload }))).status;
  }

  function checkout(account, name, amount, payment_status = "paid") {
    const ids = { id: `cs_${name}`, payment_intent: `pi_${name}_${account.id}`, client_reference_id: account.id };
    const created = Math.floor(gate.clock.now() / 1000);
    const session = { ...ids, mode: "payment", payment_status, currency: "usd", amount_subtotal: amount, created };
    sessions.push(session);
    return session;
  }
  return { gate, ops, deliver, checkout };
}

test("each payment is granted once and each chargeback reversed once, in any order, over any days", async () => {
  const { gate, deliver, checkout } = await start();
  const EVENTS = 7;
  const all = Array.from({ length: EVENTS }, (_, i) => i);
  const deliveries = fc
    .array(fc.nat(EVENTS - 1), { maxLength: 8 })
    .chain((repeats) => fc.shuffledSubarray([...all, ...repeats], { minLength: EVENTS + repeats.length }));

  async function replay(order) {
    const account = await gate.open();
    const card = checkout(account, "card", 2000);
    const bank = checkout(account, "bank", 500);
    const bounced = checkout(account, "bounced", 70, "unpaid");
    const disputed = checkout(account, "disputed", 9000);
    const events = [
      ["checkout.session.completed", card],
      ["checkout.session.completed", { ...bank, payment_status: "unpaid" }],
      ["checkout.session.async_payment_succeeded", bank],
      ["checkout.session.completed", bounced],
      ["checkout.session.async_payment_failed", bounced],
      ["checkout.session.completed", disputed],
      ["charge.dispute.funds_withdrawn", { id: "dp_1", payment_intent: disputed.payment_intent }],
    ];
    for (const i of order) {
      expect(await deliver(events[i])).toBe(204);
      gate.clock.advance("25h");
      await gate.tick();
    }
    expect((await account.ledger()).map(({ kind, amount }) => `${kind} ${amount}`).sort()).toEqual([
      "grant 2000",
      "grant 500",
      "grant 9000",
      "reversal -9000",
    ]);
  }
  await fc.assert(fc.asyncProperty(deliveries, replay), { seed: 1, numRuns: 12 });
});

test("a delayed payment is granted only once it has arrived, and lasts a year from its checkout", async () => {
  const { gate, deliver, checkout } = await start();
  const account = await gate.open();
  const session = checkout(account, "bank", 500);
  await deliver(["checkout.session.completed", { ...session, payment_status: "unpaid" }]);
  expect((await account.buy(1)).status).toBe(402);
  gate.clock.advance("4d");
  await deliver(["checkout.session.async_payment_succeeded", session]);
  expect((await account.get()).expiring).toEqual([{ amount: 500, expires_at: "2028-01-15T12:00:00.000Z" }]);
});

test("a chargeback of credit that was spent leaves a debt, and stops the customer's calls", async () => {
  const { gate, deliver, checkout } = await start();
  const account = await gate.open();
  const session = checkout(account, "card", 2000);
  await deliver(["checkout.session.completed", session]);
  await account.buy(1500);
  await deliver(["charge.dispute.funds_withdrawn", { id: "dp_1", payment_intent: session.payment_intent }]);
  expect(await account.get()).toMatchObject({ balance: -1500, expiring: [] });
  expect((await account.buy(1)).status).toBe(402);
});

test("a subscription's period is granted once, until its end, also when its event comes again after that", async () => {
  const { gate, deliver } = await start();
  const account = await gate.open();
  const invoice = (id, billing_reason) => ({
    ...{ id, billing_reason, lines: { data: [{ period: { end: seconds("2027-02-15T12:00Z") } }] } },
    parent: { subscription_details: { metadata: { oncegate_customer: account.id } } },
  });
  await deliver(["invoice.paid", invoice("in_1", "subscription_create")]);
  await deliver(["invoice.paid", invoice("in_2", "subscription_update")]);
  expect((await account.get()).expiring).toEqual([{ amount: 5000, expires_at: "2027-02-15T12:00:00.000Z" }]);
  gate.clock.set("2027-02-20T00:00Z");
  expect(await deliver(["invoice.paid", invoice("in_1", "subscription_create")])).toBe(204);
  expect((await account.get()).balance).toBe(0);
});

test("an event with a wrong signature grants nothing, and one that Oncegate missed is not acknowledged", async () => {
  const { gate, ops, deliver, checkout } = await start();
  const account = await gate.open();
  const event = ["checkout.session.completed", checkout(account, "card", 2000)];
  expect(await deliver(event, "whsec_other")).toBe(400);
  await ops.stop();
  await expect(deliver(event)).rejects.toThrow();
  expect(await account.ledger()).toEqual([]);
});

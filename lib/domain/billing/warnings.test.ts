import { describe, expect, test } from "vitest";
import { DATABASES } from "../../testing/gate.ts";
import { startBackend } from "../../testing/http.ts";
import { startBilling } from "./testing/account.ts";

const api = {
  unit: { currency: "USD", decimals: 2 },
  plans: { packs: { lowBalance: 500, quotas: { order: { limit: 5, per: "month" }, seat: 5 } } },
  routes: { "POST /orders": { quota: { order: 1, seat: 1 }, handler: () => ({ body: {} }) } },
};

describe.each(DATABASES)("on %s", (database) => {
  async function start() {
    const [named, unnamed, alerts] = [await startBackend(), await startBackend(), await startBackend()];
    const config = { webhooks: { allowHosts: ["127.0.0.1"] }, alerts: { url: alerts.url } };
    const gate = await startBilling(api, { database }, config);
    const account = await gate.open({ name: "Acme", externalId: "acme", balance: 1000 });
    for (const body of [{ url: named.url, events: ["balance.low", "limit.near"] }, { url: unnamed.url }]) {
      await gate.ops(`POST /customers/${account.id}/webhooks`, { body });
    }
    const bodies = ({ runs }) => runs.map(({ body }) => JSON.parse(body));

    /** What the endpoint and the alerts have got, once there is nothing more to send. */
    async function sent() {
      const { data } = (await gate.ops("GET /webhook-deliveries")).json;
      await expect
        .poll(
          async () => {
            await gate.tick();
            return [named.runs.length, alerts.runs.length];
          },
          { timeout: 10_000 },
        )
        .toEqual([data.length, data.length]);
      expect(unnamed.runs).toEqual([]);
      return { events: bodies(named), texts: bodies(alerts).map(({ text }) => text) };
    }
    return { account, sent };
  }

  test("balance.low is sent by the charge that crosses the line, and again only once the balance has risen", async () => {
    const { account, sent } = await start();
    for (const price of [500, 1, 1]) await account.buy(price);
    expect(await sent()).toMatchObject({
      events: [{ type: "balance.low", data: { customer_id: account.id, balance: 499, low_balance: 500 } }],
      texts: ["Acme (shop) has a balance of 4.99 USD, which is below 5.00 USD."],
    });
    await account.grant({ amount: 2 });
    await account.buy(10);
    expect((await sent()).events.map(({ data }) => data.balance)).toEqual([499, 490]);
  });

  test("limit.near is sent at 80% of a spend limit and of a monthly quota, but not of a standing one", async () => {
    const { account, sent } = await start();
    await account.patch({ spend_limit: 100 });
    for (const price of [79, 1, 1]) await account.buy(price);
    await sent();
    for (let i = 0; i < 5; i++) await account.call("POST /orders");
    expect(await sent()).toMatchObject({
      events: [
        { type: "limit.near", data: { kind: "spend", used: 80, limit: 100, month: "2027-01", external_id: "acme" } },
        { type: "limit.near", data: { kind: "quota", quota: "order", used: 4, limit: 5 } },
      ],
      texts: [
        "Acme (shop) has spent 0.80 USD of its monthly limit of 1.00 USD.",
        "Acme (shop) has used 4 of its monthly order quota of 5.",
      ],
    });
  });
});

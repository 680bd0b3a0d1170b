// The worked months of docs/billing.md, on the plans as that page writes them.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startBilling } from "./testing/account.ts";

const guide = readFileSync(new URL("../../../docs/billing.md", import.meta.url), "utf8");

/** Opens an account on a section's plan. `agrees` compares the section's table with the ledger that the test made. */
async function recipe(title) {
  const section = guide.split("\n### ").find((part) => part.startsWith(title));
  const plans = new Function(`return { ${/```ts\n(plans: .*?)```/s.exec(section)[1]} }.plans`)();
  const gate = await startBilling({ plans });
  const account = await gate.open();
  const rows = [...section.matchAll(/^\| (\w{3} \d+) .*\| +([+−][\d,]+) \| +(−?[\d,]+) \|$/gm)];
  const toNumber = (text) => Number(text.replace("−", "-").replace(",", ""));
  const dayOf = (time) => new Date(time).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
  return {
    ...account,
    on: (day) => gate.clock.set(`2027-${day}T12:00Z`),
    due: async (month) => (await account.statement(month)).amount_due,
    async agrees() {
      expect(
        (await account.ledger()).map(({ created_at, amount, balance }) => [dayOf(created_at), amount, balance]),
      ).toEqual(rows.map(([, day, amount, balance]) => [day, toNumber(amount), toNumber(balance)]));
    },
  };
}

test("a free tier that renews", async () => {
  const { on, buy, due, agrees } = await recipe("A free tier");
  on("01-20");
  await buy(70);
  expect((await buy(40)).status).toBe(402);
  on("02-03");
  await buy(40);
  await agrees();
  expect(await due("2027-01")).toBe(0);
});

test("a subscription with an allowance and capped overage", async () => {
  const { on, buy, ledger, refund, grant, due, agrees } = await recipe("A subscription with");
  on("01-20");
  await buy(6200);
  on("01-21");
  await refund((await ledger()).at(-1).operation_id, { amount: 200 });
  expect((await buy(13_801)).json.code).toBe("spend_limit_reached");
  on("02-03");
  await grant({ amount: await due("2027-01"), reference: "invoice-2027-01" });
  await agrees();
});

test("prepaid packs that expire after a year", async () => {
  const { on, buy, grant, get, due, agrees } = await recipe("Prepaid packs");
  await grant({ amount: 2000, expires_at: "2028-01-15" });
  on("01-20");
  await buy(1600);
  on("01-25");
  await grant({ amount: 2000, expires_at: "2028-01-25" });
  on("01-28");
  await buy(600);
  await agrees();
  expect((await get()).expiring).toEqual([{ amount: 1800, expires_at: "2028-01-25T00:00:00.000Z" }]);
  expect(await due("2027-01")).toBe(0);
});

test("a subscription on the customer's own billing day", async () => {
  const { on, buy, grant, due, agrees } = await recipe("A subscription on");
  on("01-17");
  await grant({ amount: 5000, expires_at: "2027-02-17" });
  on("01-28");
  await buy(3000);
  on("02-10");
  await buy(2500);
  on("02-17");
  await grant({ amount: 5000, expires_at: "2027-03-17" });
  await agrees();
  expect([await due("2027-01"), await due("2027-02")]).toEqual([0, 500]);
});

import { describe, expect, test } from "vitest";
import { connect } from "../../../db/connection.ts";
import { DATABASES, startGate } from "../../testing/gate.ts";
import { startBackend } from "../../testing/http.ts";

const ok = () => ({ status: 201, body: {} });
const shop = {
  plans: { free: { grant: 100, quotas: { seat: 10, order: { limit: 50, per: "month" } } } },
  routes: {
    "POST /orders": { price: 2, quota: { order: 1 }, handler: ok },
    "POST /reports": { price: 35, handler: ok },
    "POST /seats": { quota: { seat: 1 }, handler: ok },
    "DELETE /seats": { handler: () => ({ body: {}, quota: { seat: -1 } }) },
  },
};

describe.each(DATABASES)("on %s", (database) => {
  test("credit is granted once per idempotency key, on whichever node the retries land", async () => {
    const gate = await startGate(shop, { database });
    const other = database === "postgres" ? await startGate(shop, gate.shared) : gate;
    const { id, row } = await gate.customer();
    const grant = (node) => node.ops(`POST /customers/${id}/credits`, { key: "invoice-7", body: { amount: 50 } });

    const answers = await Promise.all([gate, other, gate, other, gate, other].map(grant));
    expect(new Set(answers.map(({ status, text }) => status + text)).size).toBe(1);
    expect(answers[0]).toMatchObject({ status: 201, json: { kind: "grant", amount: 50, balance: 150 } });
    expect((await gate.ops(`GET /audit?target=${id}`)).json.data).toMatchObject([
      { actor: "ONCEGATE_ADMIN_TOKEN", action: "credit.grant", before: { balance: 100 }, after: { balance: 150 } },
    ]);

    const takeBack = (amount) => gate.ops(`POST /customers/${id}/debits`, { body: { amount } });
    expect((await takeBack(151)).json.detail).toContain("Only 150");
    expect((await takeBack(150)).json.amount).toBe(-150);
    expect((await row()).balance).toBe(0);
  });

  test("a charge is refunded at most once, also after its operation is gone", async () => {
    const gate = await startGate(shop, { database });
    const { id, call, row } = await gate.customer();
    const ledger = async (query = "") => (await gate.ops(`GET /customers/${id}/ledger${query}`)).json.data;
    const { headers } = await call("POST /reports", { key: "k" });
    const [charge] = await ledger("?kind=charge");
    expect(charge).toMatchObject({ amount: -35, request_id: headers["x-request-id"], key: "k", refunded: false });
    gate.clock.advance("2d");
    await gate.tick();

    const refund = (id) => gate.ops(`POST /operations/${id}/refund`, { body: { note: "Sorry" } });
    const answers = await Promise.all([1, 2, 3].map(() => refund(charge.operation_id)));
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
    expect((await refund("op_nope")).status).toBe(404);
    expect((await row()).balance).toBe(100);
    expect(await ledger()).toMatchObject([
      { kind: "refund", amount: 35, note: "Sorry", operation_id: charge.operation_id },
      { kind: "charge", refunded: true },
      { kind: "grant", amount: 100 },
    ]);
    expect(await ledger("?since=2027-01-16")).toHaveLength(1);
    expect(await ledger("?until=2027-01-15T14:00:01+02:00")).toHaveLength(2);
  });

  test("a statement has its month's charges, refunds and peaks, also for a month with no traffic", async () => {
    const gate = await startGate(shop, { database });
    const { id, call } = await gate.customer({ name: "=Acme, Inc.", externalId: "acme" });
    const statement = async (month) => (await gate.ops(`GET /statements?api=shop&month=${month}`)).json.data[0];
    for (const line of [
      "POST /orders",
      "POST /orders",
      "POST /reports",
      "POST /seats",
      "POST /seats",
      "DELETE /seats",
    ]) {
      await call(line);
    }
    gate.clock.set("2027-03-01T00:00:00Z");
    const [charge] = (await gate.ops(`GET /customers/${id}/ledger?limit=1`)).json.data;
    await gate.ops(`POST /operations/${charge.operation_id}/refund`);
    await call("DELETE /seats");

    const routes = [
      { route: "POST /reports", calls: 1, charged: 35 },
      { route: "POST /orders", calls: 2, charged: 4 },
    ];
    const january = { customer_id: id, external_id: "acme", charged: 39, refunded: 0, routes };
    expect(await statement("2026-12")).toBeUndefined();
    expect(await statement("2027-01")).toMatchObject({ ...january, peaks: { seat: 2, order: 2 } });
    expect(await statement("2027-02")).toMatchObject({ charged: 0, routes: [], peaks: { seat: 1, order: 0 } });
    expect(await statement("2027-03")).toMatchObject({ charged: 0, refunded: 35, peaks: { seat: 1 } });
    expect(await statement("2027-04")).toMatchObject({ peaks: { seat: 0 } });
    expect((await gate.ops("GET /statements/totals?month=2027-01")).json).toMatchObject({
      customers: 1,
      calls: 3,
      routes,
    });
    expect((await gate.ops("GET /statements?month=2027-13")).status).toBe(400);

    expect((await gate.ops("GET /statements?api=shop&month=2027-01&format=csv")).text.split("\r\n")).toEqual([
      "customer_id,external_id,name,plan,month,route,calls,charged,refunded,peak_seat,peak_order,amount_due,label,usage_name,quantity,cost,currency,charged_decimal,refunded_decimal,amount_due_decimal",
      `${id},acme,"'=Acme, Inc.",free,2027-01,POST /reports,1,35,0,2,2,0,,,,,credits,35,0,0`,
      `${id},acme,"'=Acme, Inc.",free,2027-01,POST /orders,2,4,0,,,,,,,,credits,4,0,`,
      "",
    ]);
    expect((await gate.ops("GET /check")).json).toEqual({ ok: true, customers: 1, problems: [] });
  });

  test("the check passes with a held reservation, and names each figure that is changed behind its back", async () => {
    const backend = await startBackend((request) => request.socket.destroy());
    const routes = { ...shop.routes, "POST /lost": { price: 5, quota: { seat: 2 } } };
    const gate = await startGate({ ...shop, upstream: backend.url, routes }, { database });
    const { id, call } = await gate.customer();
    await gate.customer();
    await call("POST /reports");
    await call("POST /lost", { key: "k" });
    expect((await gate.ops(`GET /customers/${id}`)).json).toMatchObject({ balance: 65, reserved: 5 });
    expect((await gate.ops("GET /check")).json).toEqual({ ok: true, customers: 2, problems: [] });
    expect((await gate.ops("GET /metrics")).text).toContain('oncegate_held_keys{api="shop"} 1');

    const connection = await connect(gate.runtime.location, "write");
    await connection.begin();
    await connection.execute("update ledger set amount = -30 where kind = 'charge'", []);
    await connection.execute(
      "update operations set state = 'failed', reserved = 4, reserved_quotas = null where state = 'held'",
      [],
    );
    await connection.commit();
    await connection.close();

    const { json } = await gate.ops("GET /check");
    expect(json.ok).toBe(false);
    expect(json.problems).toMatchObject([
      { kind: "balance", customer_id: id, message: "The balance is 65, and should be 70." },
      { kind: "monthly_total", stored: 35, computed: 30 },
      { kind: "reserved_credit", stored: 5, computed: 4 },
      { kind: "leak", stored: 1 },
      { kind: "reserved_quota", stored: 2, computed: 0 },
    ]);
  });
});

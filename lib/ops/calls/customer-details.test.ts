import { describe, expect, test } from "vitest";
import { startBilling } from "../../domain/billing/testing/account.ts";
import { DATABASES } from "../../testing/gate.ts";

describe.each(DATABASES)("on %s", (database) => {
  const start = () => startBilling({ plans: { free: { quotas: { seat: 500 } } } }, { database });

  test("a peak that a wrong count raised can be lowered, though not below what is in use, and is audited", async () => {
    const gate = await start();
    const account = await gate.open();
    const correct = (seat) => account.patch({ quotas: { seat } });
    await correct({ active: 120 });
    expect((await correct({ active: 12 })).json.quotas.seat).toMatchObject({ active: 12, peak: 120 });
    expect((await correct({ peak: 11 })).json.detail).toBe("quotas.seat.peak: Must be at least the 12 in use");
    await correct({ peak: 12 });

    expect((await account.statement("2027-01")).peaks).toEqual({ seat: 12 });
    const [{ before, after }] = (await gate.ops("GET /audit?action=customer.update")).json.data;
    expect([before.quotas.seat.peak, after.quotas.seat.peak]).toEqual([120, 12]);
  });

  test("a customer's email, metadata and external ID are set, found, replaced and removed", async () => {
    const gate = await start();
    await gate.open({ externalId: "taken" });
    const details = { email: "ap@acme.example", metadata: { crm: { id: 7 } }, external_id: "acme" };
    const { json: created } = await gate.ops("POST /customers", { body: { name: "Acme", ...details } });
    expect((await gate.ops("GET /customers?q=AP@acme")).json.data).toMatchObject([details]);

    const patch = (body) => gate.ops(`PATCH /customers/${created.id}`, { body });
    const refused = [
      { external_id: "taken" },
      { email: "ap" },
      { metadata: [] },
      { metadata: { a: "x".repeat(4096) } },
    ];
    for (const body of refused) {
      expect((await patch({ name: "Changed", ...body })).json.detail).toContain(Object.keys(body)[0]);
    }
    const { json } = await patch({ external_id: 42, metadata: { tier: "gold" }, email: null });
    expect([json.name, json.external_id, json.metadata, json.email]).toEqual(["Acme", "42", { tier: "gold" }, null]);
  });
});

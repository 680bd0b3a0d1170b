import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { DATABASES } from "../testing/gate.ts";
import { startPortal } from "./testing/fixtures.ts";

describe.each(DATABASES)("on %s", (database) => {
  test("a test event is signed with both secrets during an overlap, and the audit log names who did it", async () => {
    const { customer, signIn, backend, work, clock, ops } = await startPortal({ database });
    const acme = await customer({ name: "Acme" });
    const session = await signIn(acme, { user: "ada@acme.example" });
    const { id, secret: first } = (await session("POST /webhooks", { body: { url: backend.url } })).json;
    const roll = async (overlap_seconds) =>
      (await session(`POST /webhooks/${id}/roll`, { body: { overlap_seconds } })).json.secret;

    async function signers(...secrets) {
      const { delivery_id: delivery } = (await session(`POST /webhooks/${id}/test`)).json;
      await work();
      const event = { type: "webhook.test", data: { endpoint_id: id } };
      expect((await session(`GET /webhook-deliveries/${delivery}`)).json).toMatchObject({ status: "delivered", event });
      const { headers, body } = backend.runs.at(-1);
      const signatures = headers["webhook-signature"].split(" ");
      const at = new Date(headers["webhook-timestamp"] * 1000);
      return secrets.map((secret) => signatures.includes(new Webhook(secret).sign(headers["webhook-id"], at, body)));
    }
    const second = await roll(60);
    expect(await signers(first, second)).toEqual([true, true]);
    clock.advance("60s");
    expect(await signers(first, second)).toEqual([false, true]);
    expect(await signers(second, await roll(0))).toEqual([false, true]);

    await session(`PATCH /webhooks/${id}`, { body: { disabled: true } });
    expect((await session(`POST /webhooks/${id}/test`)).status).toBe(409);
    const audit = await ops(`GET /audit?customer=${acme.id}&action=webhook.roll_secret`);
    const entry = { actor: "ada@acme.example (Acme)", actor_id: acme.id, role: "customer", target: id };
    expect(audit.json.data).toMatchObject([entry, entry]);
    expect((await ops("GET /audit")).text).not.toContain("whsec_");
  });
});

test("a job's large result is delivered whole, and left out of the portal", async () => {
  const { customer, signIn, backend, work } = await startPortal();
  const acme = await customer();
  const session = await signIn(acme);
  await session("POST /webhooks", { body: { url: backend.url } });
  for (const text of ["small", "x".repeat(100_000)]) {
    const { job_id: id } = (await acme.call("POST /reports", { body: { text } })).json;
    await work();
    expect(JSON.parse(backend.runs.at(-1).body).data.result).toEqual({ text });
    const result = text === "small" ? { text } : null;
    expect((await session(`GET /jobs/${id}`)).json).toMatchObject({ result, result_omitted: !result });
    const [delivery] = (await session(`GET /webhook-deliveries?job=${id}`)).json.data;
    const shown = await session(`GET /webhook-deliveries/${delivery.id}`);
    expect(shown.json).toMatchObject({ event: { data: { result } }, result_omitted: !result });
  }
});

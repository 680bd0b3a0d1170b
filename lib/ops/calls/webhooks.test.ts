import { describe, expect, test } from "vitest";
import { iso } from "../../base/util/time.ts";
import { DATABASES } from "../../testing/gate.ts";
import { startWebhooks } from "../../workers/webhooks/testing/fixtures.ts";

describe.each(DATABASES)("the ops API's webhooks on %s", (database) => {
  test("are created with a secret that no replay, list or audit row shows", async () => {
    const { gate, customer, ops } = await startWebhooks(database);
    const path = `/customers/${customer.id}/webhooks`;
    const request = {
      key: "k",
      body: { url: "https://hooks.example.com/T0PSECRET?token=abc", events: ["job.failed"] },
    };
    const created = await ops(`POST ${path}`, request);
    const { secret, ...endpoint } = created.json;
    expect([created.status, secret]).toEqual([201, expect.stringMatching(/^whsec_/)]);
    expect(endpoint.url).not.toContain("abc");
    expect((await ops(`POST ${path}`, request)).json).toEqual(endpoint);
    expect((await ops(`GET ${path}`)).json.data).toEqual([endpoint]);

    expect((await ops(`DELETE /webhooks/${endpoint.id}`)).status).toBe(200);
    expect((await ops(`DELETE /webhooks/${endpoint.id}`)).status).toBe(404);
    const audit = await gate.runtime.store.report.listAudit({ limit: 10 });
    expect(audit.map(({ action }) => action)).toEqual(["webhook.delete", "webhook.create"]);
    expect(JSON.stringify(audit)).not.toMatch(/whsec_|T0PSECRET/);
  });

  test("are refused for a private receiver or an unknown customer", async () => {
    const { customer, ops } = await startWebhooks(database, { webhooks: { allowHosts: [] } });
    const body = { url: "http://127.0.0.1:9/in" };
    expect((await ops(`POST /customers/${customer.id}/webhooks`, { body })).json.fields[0].field).toBe("url");
    expect((await ops("POST /customers/cus_none/webhooks", { body })).status).toBe(404);
  });

  test("show a delivery with its event masked, and resend it under the same ID", async () => {
    const route = { handler: () => ({ body: { password: "hunter2" } }) };
    const { ops, submit, work, subscribe, deliveries } = await startWebhooks(database, { route });
    const receiver = await subscribe();
    const job = await submit();
    await work();
    await work();
    const [{ id, event_id }] = await deliveries(`job=${job}&type=job.completed&status=delivered&api=shop`);
    const { json, text } = await ops(`GET /webhook-deliveries/${id}`);
    expect(json).toMatchObject({ endpoint: { id: receiver.id }, event: { data: { job_id: job } } });
    expect(text).not.toContain("hunter2");

    expect((await ops(`POST /webhook-deliveries/${id}/resend`)).json.status).toBe("pending");
    await work();
    expect(receiver.runs.map(({ headers }) => headers["webhook-id"])).toEqual([event_id, event_id]);
    expect((await ops("GET /webhook-deliveries/counts")).json).toMatchObject({ delivered: 1, pending: 0 });
  });

  test("resend all failures since a time, those that are waiting too", async () => {
    const { clock, ops, work, emit, subscribe } = await startWebhooks(database, { webhooks: { backoff: ["1h"] } });
    const [broken, good] = [await subscribe({ status: 503 }), await subscribe()];
    const jobs = [];
    for (let i = 0; i < 3; i++) {
      jobs.push(await emit());
      await work();
      if (i < 2) await work("2h");
    }
    broken.status = 200;
    broken.runs.length = 0;

    const resend = async (body) => (await ops("POST /webhook-deliveries/resend", { body })).json;
    const since = iso(clock.now() - 1000);
    expect((await resend({})).fields[0].field).toBe("since");
    expect(await resend({ since, endpoint: good.id })).toEqual({ count: 0, has_more: false });
    expect(await resend({ since, dry_run: true })).toEqual({ count: 2, has_more: false });
    expect(await resend({ since })).toEqual({ count: 2, has_more: false });
    expect((await resend({ since })).count).toBe(0);
    await work();
    expect(
      broken
        .events()
        .map(({ data }) => data.job_id)
        .sort(),
    ).toEqual(jobs.slice(1));
    expect(good.runs).toHaveLength(3);
  });

  test("resend nothing to a disabled endpoint until it is enabled", async () => {
    const { ops, work, emit, subscribe, deliveries } = await startWebhooks(database);
    const receiver = await subscribe({ status: 410 });
    await emit();
    await work();
    const [{ id }] = await deliveries();
    const resendAll = async () =>
      (await ops("POST /webhook-deliveries/resend", { body: { since: "2027-01-01" } })).json;
    expect((await ops(`POST /webhook-deliveries/${id}/resend`)).json.code).toBe("invalid_state");
    expect((await resendAll()).count).toBe(0);

    receiver.status = 204;
    expect((await ops(`PATCH /webhooks/${receiver.id}`, { body: { disabled: false } })).json.disabled_at).toBeNull();
    expect((await resendAll()).count).toBe(1);
    await work();
    expect(await deliveries()).toMatchObject([{ status: "delivered", attempts: 2 }]);
  });
});

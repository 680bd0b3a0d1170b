import { randomUUID } from "node:crypto";
import { type Call, client, type Gateway } from "./client.ts";
import type { DemoCustomer } from "./customers.ts";

const YEAR = 365 * 86_400_000;

const mustSucceed =
  (call: Call): Call =>
  async (line, body) => {
    const reply = await call(line, body);
    if (reply.status >= 300) throw new Error(`${line} answered ${reply.status}: ${JSON.stringify(reply.json)}`);
    return reply;
  };

/** What the vendor's own people and scripts do, through the ops API. */
export async function openOffice(gateway: Gateway, adminToken: string, receiverUrl: string) {
  const opsAs = (token: string) => mustSucceed(client(gateway, "/api/ops/v1", token));
  const admin = opsAs(adminToken);
  const script = async (name: string, role: string) => opsAs((await admin("POST /tokens", { name, role })).json.secret);
  await admin("PUT /plans/shop/free/pools/standard", { limit: 150 });
  await admin("POST /users", { email: "maya@example.com", role: "operator", password: randomUUID() });
  await script("Billing export", "viewer");
  const [website, reconciler] = [await script("Website", "operator"), await script("Payout reconciler", "operator")];

  return {
    async signUp({ api, plan, name, credits, webhook }: DemoCustomer) {
      const external_id = name.toLowerCase().match(/\w+/g)?.join("-");
      const email = `billing@${external_id}.example`;
      const { id } = (await website("POST /customers", { api, plan, name, external_id, email })).json;
      const pack = { amount: credits, note: "Annual prepayment", expires_at: new Date(Date.now() + YEAR) };
      if (credits) await website(`POST /customers/${id}/credits`, pack);
      const { secret } = (await website(`POST /customers/${id}/api-keys`, { name: "Production" })).json;
      const call = mustSucceed(client(gateway, `/api/${api}`, secret));
      if (webhook) await call("POST /v1/webhooks", { url: receiverUrl + webhook });
      return { id, secret };
    },

    topUp: (id: string, amount: number) => website(`POST /customers/${id}/credits`, { amount, note: "Card payment" }),

    /** Every other payout that got no answer turns out to have been sent. */
    async resolveHeldKeys() {
      const { data = [] } = (await reconciler("GET /idempotency-keys?state=held")).json;
      const sent = { state: "completed", status: 201, body: { status: "sent" }, charge: true };
      for (const [i, { id }] of data.entries()) {
        await reconciler(`POST /idempotency-keys/${id}/resolve`, i % 2 ? { state: "retryable" } : sent);
      }
    },
  };
}

export type Office = Awaited<ReturnType<typeof openOffice>>;

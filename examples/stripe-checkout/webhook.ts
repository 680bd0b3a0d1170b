// A Stripe webhook that turns payments into Oncegate credit. It runs in your own app, and keeps no state: Stripe sends
// events more than once and in any order, and each grant's `reference` makes that harmless.
import type Stripe from "stripe";

export interface Options {
  stripe: Stripe;
  /** The endpoint's signing secret, `whsec_…`. */
  secret: string;
  /** Such as `https://gate.example.com/api/ops/v1`, and a token with the role `operator`. */
  ops: { url: string; token: string };
}

/** The API's unit is cents of this currency, as Stripe's amounts are. */
const CURRENCY = "usd";
const PACK_LIFE_SECONDS = 365 * 24 * 3600;
/** The credit that each period of a subscription includes. */
const INCLUDED = 5000;

const timeOf = (seconds: number) => new Date(seconds * 1000).toISOString();

/** A `fetch` handler. Whatever it throws must be answered with a 5xx, so that Stripe sends the event again. */
export function stripeWebhook({ stripe, secret, ops }: Options) {
  async function post(path: string, body: object, alsoFine?: number): Promise<{ id: string }> {
    const headers = { authorization: `Bearer ${ops.token}`, "content-type": "application/json" };
    const response = await fetch(ops.url + path, { method: "POST", headers, body: JSON.stringify(body) });
    if (response.ok || response.status === alsoFine) return response.json();
    throw new Error(`Oncegate answered ${path} with ${response.status}: ${await response.text()}`);
  }

  const grant = (customerId: string, credit: { amount: number; reference: string; expires_at: string }) =>
    post(`/customers/${encodeURIComponent(customerId)}/credits`, credit);

  /** Create the session with the Oncegate customer's ID as its `client_reference_id`. */
  async function grantPack(session: Stripe.Checkout.Session) {
    const { id, mode, payment_status, client_reference_id: customerId, amount_subtotal: amount, currency } = session;
    // A bank debit completes its session unpaid, and succeeds or fails days later.
    if (mode !== "payment" || payment_status === "unpaid" || !customerId || !amount) return undefined;
    if (currency !== CURRENCY) throw new Error(`${id} was paid in ${currency}, not ${CURRENCY}`);
    return grant(customerId, { amount, reference: id, expires_at: timeOf(session.created + PACK_LIFE_SECONDS) });
  }

  /** Create the subscription with the Oncegate customer's ID as `oncegate_customer` in its metadata. */
  async function grantPeriod({ id, billing_reason, parent, lines }: Stripe.Invoice) {
    const customerId = parent?.subscription_details?.metadata?.oncegate_customer;
    // A change of price in the middle of a period is invoiced too, and includes nothing more.
    if (!customerId || (billing_reason !== "subscription_create" && billing_reason !== "subscription_cycle")) return;
    const end = Math.max(...lines.data.map(({ period }) => period.end));
    await grant(customerId, { amount: INCLUDED, reference: id, expires_at: timeOf(end) });
  }

  async function reversePack({ id, payment_intent }: Stripe.Dispute) {
    if (typeof payment_intent !== "string") return;
    for (const session of (await stripe.checkout.sessions.list({ payment_intent })).data) {
      // Granting again finds the first entry. If the payment's own event is still on its way, that one will.
      const entry = await grantPack(session);
      // A 409 says that it has been reversed already.
      if (entry) await post(`/ledger/${entry.id}/reverse`, { note: `Chargeback ${id}` }, 409);
    }
  }

  return async (request: Request): Promise<Response> => {
    const event = await stripe.webhooks
      .constructEventAsync(await request.text(), request.headers.get("stripe-signature") ?? "", secret)
      .catch(() => undefined);
    if (!event) return new Response("The signature does not match.", { status: 400 });

    if (event.type === "checkout.session.completed" || event.type === "checkout.session.async_payment_succeeded") {
      await grantPack(event.data.object);
    } else if (event.type === "invoice.paid") await grantPeriod(event.data.object);
    else if (event.type === "charge.dispute.funds_withdrawn") await reversePack(event.data.object);
    return new Response(null, { status: 204 });
  };
}

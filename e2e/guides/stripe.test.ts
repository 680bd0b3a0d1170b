import Stripe from "stripe";
import { expect, test } from "vitest";
import { sendJson, startBackend } from "../../lib/testing/http.ts";
import { startLossyProxy } from "../support/lossy-proxy.ts";
import { barrier, host, REQUEST_ID } from "./support.ts";

const CHARGE = { amount: 2000, currency: "eur", metadata: { order: "A-17" } };
const { errors } = Stripe;

/** The real client, with its defaults but for the address, behind a network that may lose answers. */
async function start({ respond, drop = () => false, limit = 100, ...settings } = {}) {
  const backend = await startBackend(
    respond ?? (({ number }, response) => sendJson(response, 200, { id: `ch_${number}` })),
  );
  const api = await host({
    name: "pay",
    mount: "/",
    contract: "stripe",
    upstream: backend.url,
    plans: { default: { grant: 10, pools: { standard: { limit } } } },
    routes: { "POST /v1/charges": { price: 1 } },
  });
  const proxy = await startLossyProxy(api.gate.fetch, drop);
  const client = (secret) => new Stripe(secret, { host: "127.0.0.1", port: proxy.port, protocol: "http", ...settings });
  const statuses = () => proxy.passages.map(({ status }) => status);
  return { api, backend, client, statuses, charges: client(api.secret).charges };
}

const failure = (call) =>
  call.then(
    () => expect.unreachable(),
    (error) => error,
  );

test("the client's own retries after lost answers yield one run and one charge", async () => {
  const { api, backend, charges, statuses } = await start({ drop: ({ number }) => number <= 2 });
  const { id, lastResponse } = await charges.create(CHARGE);
  expect([id, statuses(), backend.runs.length, await api.balance()]).toEqual(["ch_1", [200, 200, 200], 1, 9]);
  expect(lastResponse.headers["idempotent-replayed"]).toBe("true");
  expect(lastResponse.requestId).toMatch(REQUEST_ID);
  expect(lastResponse.idempotencyKey).toMatch(/^stripe-node-retry-/);
});

test("it retries a key that is in use until the first call's result is there", async () => {
  const slow = barrier();
  const { backend, charges, statuses } = await start({
    respond: (_, response) => slow.wait().then(() => sendJson(response, 200, { id: "ch_slow" })),
    maxNetworkRetries: 5,
  });
  const first = charges.create(CHARGE, { idempotencyKey: "k" });
  await slow.reached();
  const impatient = await failure(charges.create(CHARGE, { idempotencyKey: "k", maxNetworkRetries: 0 }));
  expect(impatient).toMatchObject({ statusCode: 409, code: "idempotency_key_in_use" });

  const second = charges.create(CHARGE, { idempotencyKey: "k" });
  await expect.poll(() => statuses().length, { timeout: 10_000 }).toBeGreaterThan(1);
  slow.open();
  expect([(await first).id, (await second).id, backend.runs.length]).toEqual(["ch_slow", "ch_slow", 1]);
});

test("a reused key raises its idempotency error, and is not retried", async () => {
  const { charges, statuses } = await start();
  await charges.create(CHARGE, { idempotencyKey: "k" });
  const error = await failure(charges.create({ ...CHARGE, amount: 1 }, { idempotencyKey: "k" }));
  expect(error).toBeInstanceOf(errors.StripeIdempotencyError);
  expect([error.requestId, statuses()]).toEqual([expect.stringMatching(REQUEST_ID), [200, 400]]);
});

test("a wrong API key raises its authentication error", async () => {
  const { client } = await start();
  expect(await failure(client("sk_test_wrong").charges.create(CHARGE))).toBeInstanceOf(
    errors.StripeAuthenticationError,
  );
});

test("a spent pool raises its rate-limit error, which still echoes the key", async () => {
  const { charges } = await start({ limit: 1, maxNetworkRetries: 0 });
  await charges.create(CHARGE);
  const error = await failure(charges.create(CHARGE, { idempotencyKey: "k" }));
  expect(error).toBeInstanceOf(errors.StripeRateLimitError);
  expect(error).toMatchObject({
    code: "rate_limit",
    headers: { "stripe-should-retry": "true", "idempotency-key": "k" },
  });
});

test("a declined card is stored, so that its retry does not try the card again", async () => {
  const declined = { error: { type: "card_error", code: "card_declined", message: "Declined." } };
  const { api, backend, charges } = await start({
    respond: (_, response) => sendJson(response, 402, declined),
    drop: ({ number }) => number === 1,
  });
  expect(await failure(charges.create(CHARGE))).toBeInstanceOf(errors.StripeCardError);
  expect([backend.runs.length, await api.balance()]).toEqual([1, 10]);
});

test("an uncertain ending raises its API error, and the client is told not to retry", async () => {
  const { charges, statuses } = await start({ respond: (_, response) => response.destroy() });
  const error = await failure(charges.create(CHARGE));
  expect(error).toBeInstanceOf(errors.StripeAPIError);
  expect([error.rawType, error.code, statuses()]).toEqual(["api_error", "upstream_failed", [502]]);
});

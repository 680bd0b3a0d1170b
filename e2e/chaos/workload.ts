import { createRandom } from "./random.ts";

export const LEASE_MS = 1000;
export const CUSTOMERS = 20;
/** The first customer runs out of credit early on. */
export const creditsOf = (customer) => (customer === 0 ? 100 : 1_000_000_000);

/** The kinds of operation, each with its share of the traffic in percent. The name is also the path. */
export const KINDS = {
  orders: { share: 25, price: 2 },
  /** Its `recover` asks the backend, which is sometimes slow, wrong in shape or down. */
  transfers: { share: 8, price: 8, recovers: true },
  searches: { share: 20, price: 3, retrySafe: true },
  notes: { share: 10, price: 1, retrySafe: true, inProcess: true },
  signups: { share: 6, price: 5, once: true },
  lookups: { share: 5, price: 1, keyless: true },
  /** Sent as an SDK does, with a retry count and no key. */
  chats: { share: 6, price: 4, retrySafe: true, sdk: true },
  /** Streamed. The backend cuts some after their first event. */
  feeds: { share: 4, price: 6, streamed: true },
  // A metered kind's price is what it reserves.
  completions: { share: 5, price: 4, metered: true, retrySafe: true, sdk: true },
  transcripts: { share: 4, price: 4, metered: true, streamed: true },
  summaries: { share: 2, price: 4, metered: true, retrySafe: true, job: true },
  reports: { share: 3, price: 7, retrySafe: true, job: true },
  payouts: { share: 2, price: 11, job: true },
};

/** In hundredths of a credit, so that the audit needs no decimals. */
export const RATE = 37;
export const ESTIMATE = 10;
/** What the backend says that an operation used. */
export const unitsOf = (n) => 1 + (n % 9);

const METER = `{ rates: { units: ${RATE / 100} }, estimate: { units: ${ESTIMATE} }, read: ({ units }) => ({ units }) }`;

/** Limits are out of reach, so that every call is counted and none is refused. */
export const configFor = (upstream) => `export default { apis: [{
  name: "default",
  mount: "/",
  upstream: "${upstream}",
  contract: { extends: "standard", lease: "${LEASE_MS}ms" },
  plans: { default: {
    concurrency: 1e6,
    pools: { standard: { limit: 1e9 }, units: { limit: 1e9, counts: ["units"] } },
    quotas: { order: 1e9, units: { limit: 1e9, counts: ["units"] } },
  } },
  routes: {
    "POST /orders": { price: ${KINDS.orders.price}, quota: { order: 1 } },
    "POST /transfers": {
      price: ${KINDS.transfers.price},
      // Twice this is longer than any node is paused for.
      timeout: "3s",
      recover: async ({ body, operationId }) => (await fetch(\`${upstream}/\${body.n}/\${operationId}\`)).json(),
    },
    "POST /searches": { price: ${KINDS.searches.price}, retrySafe: true },
    "POST /signups": { price: ${KINDS.signups.price}, once: ({ body }) => body.n },
    "POST /lookups": { price: ${KINDS.lookups.price} },
    "POST /chats": { price: ${KINDS.chats.price}, retrySafe: true },
    "POST /feeds": { price: ${KINDS.feeds.price} },
    "POST /completions": { meter: ${METER}, retrySafe: true },
    "POST /transcripts": { meter: ${METER} },
    "POST /summaries": { meter: ${METER}, retrySafe: true, job: { type: "summary", backoff: ["50ms", "50ms", "50ms"] } },
    "POST /reports": {
      price: ${KINDS.reports.price},
      retrySafe: true,
      job: { type: "report", backoff: ["50ms", "50ms", "50ms"] },
    },
    "POST /payouts": { price: ${KINDS.payouts.price}, job: { type: "payout", backoff: [] } },
    "POST /notes": {
      price: ${KINDS.notes.price},
      retrySafe: true,
      handler({ body, records, requestId, operationId }) {
        records.put("notes", requestId, body);
        // One answer in four is large enough to be stored apart from its row.
        const padding = "x".repeat(body.n % 4 === 0 ? 40_000 : 0);
        return { status: 201, body: { n: body.n, run: requestId, operationId, padding } };
      },
    },
    "GET /notes": { handler: async ({ records }) => ({ body: { count: await records.count("notes") } }) },
  },
}] };`;

const SHARES = Object.fromEntries(Object.entries(KINDS).map(([name, { share }]) => [name, share]));

/** The `n`th operation of a seed: what is asked, and how its client and the backend will misbehave. */
export function planOperation(seed, n) {
  const random = createRandom(seed, n);
  const path = random.weighted(SHARES);
  const { sdk, streamed, recovers } = KINDS[path];
  return {
    n,
    path,
    kind: KINDS[path],
    // Every customer uses the same keys.
    customer: n % CUSTOMERS,
    key: `${Math.floor(n / CUSTOMERS)}`,
    backend: random.weighted({
      quick: sdk ? 30 : 86,
      slow: sdk ? 60 : 10,
      cut: streamed ? 20 : recovers ? 8 : 2,
      drop: recovers ? 4 : 0,
      refuse: 1,
      fail: path === "orders" ? 1 : 0,
    }),
    client: random.weighted({ plain: 88, duplicate: 9, hangUp: sdk ? 90 : 3 }),
    delayMs: 1 + random.below(60),
    sent: 0,
    impatience: 0,
    /** When each attempt ended that may have had its answer on the way. */
    lostAt: [],
    /** Each different result that a client was given. */
    results: new Set(),
    /** What the latest client was told in the end. */
    last: undefined,
  };
}

export const numberOf = (customer, key) => Number.parseInt(key, 10) * CUSTOMERS + customer;

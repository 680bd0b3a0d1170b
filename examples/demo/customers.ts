import { randomUUID } from "node:crypto";
import { CHAT_CUSTOMERS } from "./chat-customers.ts";
import type { Call } from "./client.ts";

export interface Turn {
  call: Call;
  /** From 0. Every habit shows its fault on its first turn. */
  n: number;
  pause(ms: number): Promise<void>;
}

export interface DemoCustomer {
  api: string;
  plan: string;
  name: string;
  signedUpDaysAgo: number;
  credits?: number;
  /** Bought again each week. */
  weeklyCredits?: number;
  /** A path on the demo's webhook receiver. */
  webhook?: string;
  /** While the demo runs. In its history, customers call less often, in the same proportions. */
  everySeconds: number;
  habit(turn: Turn): Promise<unknown>;
}

const pick = <Item>(n: number, ...items: Item[]) => items[n % items.length] as Item;
const times = (count: number, send: (i: number) => Promise<unknown>) =>
  Promise.all(Array.from({ length: count }, (_, i) => send(i)));

const order = (n: number) => ({
  reference: `PO-${4100 + n}`,
  sku: pick(n, "espresso-1kg", "filter-500g", "decaf-250g"),
  quantity: 1 + (n % 4),
});
const parcel = (n: number) => ({ name: `Field ${n + 1}`, country: "LT", land_use: "arable", area_ha: 4 + (n % 37) });
const lead = (n: number) => ({
  fullName: `${pick(n, "Giulia", "Marco", "Sofia", "Luca", "Elena")} ${pick(n, "Bianchi", "Ferrari", "Greco", "Conti")}`,
  phoneNumber: `+39333${1_000_000 + n}`,
});
const photo = (n: number, hint: string) => ({ images: [`https://example.com/listings/${7000 + n}.jpg`], hint });

/** Who calls, and how well or badly. */
export const CUSTOMERS: DemoCustomer[] = [
  {
    api: "shop",
    plan: "business",
    name: "Northwind Roasters",
    signedUpDaysAgo: 28,
    credits: 500_000,
    everySeconds: 3,
    // Does everything right: it retries under the same key, also when it only missed the answer.
    async habit({ call, n, pause }) {
      const key = randomUUID();
      await call("GET /v1/products");
      const { status } = await call("POST /v1/orders", order(n), key);
      if (status === 503) await pause(1000);
      if (status === 503 || n % 4 === 0) await call("POST /v1/orders", order(n), key);
    },
  },
  {
    api: "shop",
    plan: "business",
    name: "Harbor & Finch",
    signedUpDaysAgo: 23,
    credits: 20_000,
    everySeconds: 24,
    // Makes a new key for every retry, and so pays for each.
    async habit({ call, n, pause }) {
      for (let attempt = 0; attempt < pick(n, 3, 1, 2, 1); attempt++) {
        await call("POST /v1/orders", order(n));
        await pause(400);
      }
    },
  },
  {
    api: "shop",
    plan: "business",
    name: "Ledgerline Payments",
    signedUpDaysAgo: 27,
    credits: 100_000,
    everySeconds: 12,
    // When the backend drops a payout, the key is held, and the retry is told so.
    async habit({ call, n }) {
      const send = () => call("POST /v1/payouts", { amount: 12_500 + 250 * n, currency: "EUR" }, `payout-${880 + n}`);
      if ((await send()).status >= 500) await send();
    },
  },
  {
    api: "shop",
    plan: "subscription",
    name: "Okafor Analytics",
    signedUpDaysAgo: 16,
    webhook: "/okafor",
    everySeconds: 40,
    async habit({ call, n, pause }) {
      await call("POST /v1/reports", { format: "csv", week: n + 1 });
      await pause(200);
      if (n % 3 === 0) await call("POST /v1/reports", { format: "xlsx", week: n + 1 });
    },
  },
  {
    api: "shop",
    plan: "free",
    name: "Tinkerbox Labs",
    signedUpDaysAgo: 9,
    weeklyCredits: 150,
    everySeconds: 50,
    // Sends everything at once on the free plan, and sooner or later runs out of credit.
    async habit({ call, n, pause }) {
      await times(12, (i) => call("POST /v1/orders", order(12 * n + i)));
      await pause(1200);
      await times(n === 0 ? 4 : 1, (i) => call("POST /v1/seats", { email: `dev${4 * n + i}@tinkerbox.example` }));
    },
  },
  {
    api: "audin",
    plan: "default",
    name: "Rossi Immobiliare",
    signedUpDaysAgo: 26,
    everySeconds: 8,
    // A form that is sometimes submitted twice, and sometimes edited and sent again under its old key.
    async habit({ call, n }) {
      const key = randomUUID();
      await times(n % 3 === 0 ? 2 : 1, () => call("POST /leads", lead(n), key));
      if (n % 8 === 0) await call("POST /leads", { ...lead(n), phoneNumber: lead(n + 1).phoneNumber }, key);
      await call(`GET /leads?pageSize=${n % 15 === 1 ? 250 : 20}`);
    },
  },
  {
    api: "acrelens",
    plan: "default",
    name: "High Desert Land Co.",
    signedUpDaysAgo: 19,
    credits: 50_000,
    webhook: "/high-desert/broken",
    everySeconds: 14,
    // Its retries sometimes gain a space.
    async habit({ call, n, pause }) {
      const key = randomUUID();
      const land = { address: `${123 + n} Cabin Rd`, state: pick(n, "NM", "AZ", "CO"), mode: "off_grid" };
      const { json } = await call("POST /v1/analyze", land, key);
      await call("POST /v1/analyze", n % 4 === 0 ? { ...land, address: `${land.address} ` } : land, key);
      await pause(500);
      if (json.poll_url) await call(`GET ${json.poll_url.replace("/api/acrelens", "")}`);
    },
  },
  {
    api: "sellraze",
    plan: "default",
    name: "Second Story Vintage",
    signedUpDaysAgo: 25,
    credits: 50_000,
    everySeconds: 6,
    async habit({ call, n }) {
      const key = randomUUID();
      const hint = n % 12 === 0 ? "Brass object" : pick(n, "Worn denim jacket", "Canon AE-1", "Seiko 5, mint");
      await times(n % 3 === 0 ? 2 : 1, () => call("POST /v1/analyze", photo(n, hint), key));
    },
  },
  {
    api: "agrovisio",
    plan: "growth",
    name: "Baltic Mutual Insurance",
    signedUpDaysAgo: 21,
    webhook: "/baltic-mutual",
    everySeconds: 20,
    // Now and then a claim has a mistyped year, and its job fails attempt after attempt.
    async habit({ call, n }) {
      const { json } = await call("POST /v1/parcels", parcel(n));
      const claim = { parcel_id: json.id, event_date: "2026-07-15", peril: pick(n, "hail", "drought", "flood") };
      await call("POST /v1/damage/assess", { ...claim, claim_ref: `CLM-2026-${8812 + n}` });
      if (n % 12 === 0) await call("POST /v1/damage/assess", { ...claim, event_date: "2206-07-15" });
      await call("POST /v1/indices/batch", { parcel_ids: [json.id] });
      await call("GET /v1/parcels?limit=20");
    },
  },
  {
    api: "agrovisio",
    plan: "sandbox",
    name: "Vilnius AgriTech Lab",
    signedUpDaysAgo: 5,
    everySeconds: 30,
    // Has outgrown the sandbox: its parcel quota is spent, and two assessments a minute are too few.
    async habit({ call, n }) {
      if (n === 0) await call("POST /v1/parcels/bulk", { parcels: Array.from({ length: 10 }, (_, i) => parcel(i)) });
      const claim = { parcel_id: "prc_demo_wheat", event_date: "2026-07-15", peril: "frost" };
      await times(n === 0 ? 5 : 1, (i) => call("POST /v1/damage/assess", { ...claim, claim_ref: `TEST-${5 * n + i}` }));
      await call("POST /v1/parcels", parcel(10 + n));
    },
  },
  ...CHAT_CUSTOMERS,
];

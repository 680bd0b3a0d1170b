import { sha256 as hash } from "../../../base/util/hash.ts";
import { newApiKey } from "../../../domain/customers/customers.ts";
import { answer, claim, claimed, customer, customerId, effects, later, lease, now, queued } from "./fixtures.ts";

const keyless = { hash: hash("retry"), count: 0, arrivedAt: now, awaited: null };
const claimedWithoutKey = ["claim", claim({ scope: null, onceHash: null, keyless })];
const waiter = { ...lease, requestId: "req_A" };

export const CALLS = {
  enrol: [
    [
      "enrol",
      { customer: { ...customer, id: "cus_B", now }, apiKey: newApiKey({ id: "cus_B", api: "shop" }, now).row },
    ],
  ],
  ensureCustomer: [["ensureCustomer", { ...customer, id: "cus_B", externalId: "b", apis: [], now }]],
  claim: [claimed],
  "claim of a job": [queued],
  settle: [claimed, ["settle", { ...lease, now, state: "completed", uncertain: false, answer, effects, log: null }]],
  "settle of a metered call that cost more than its credit": [
    ["claim", claim({ meter: { rates: { pages: 0.7 }, per: 1, label: "a", estimate: { pages: 1 } }, concurrency: 2 })],
    [
      "settle",
      {
        ...{ ...lease, now, state: "completed", uncertain: false, answer, log: null },
        effects: { ...effects, metered: { usage: { pages: 8 }, estimated: false } },
      },
    ],
  ],
  commitEffects: [["commitEffects", { customerId, effects, log: null, now }]],
  abandon: [claimed, ["abandon", { ...lease, now, requestId: "req_A", scope: claim().scope }]],
  renew: [claimed, ["renew", { ...lease, leaseUntil: later }]],
  lapse: [claimed, ["lapse", { ...lease, now: later }]],
  reclaim: [
    ["claim", claim({ onceHash: null })],
    ["lapse", { ...lease, now: now + 1000 }],
    ["reclaim", { limit: 10, now: later }],
  ],
  beginAnswer: [claimedWithoutKey, ["beginAnswer", waiter]],
  stopWaiting: [claimedWithoutKey, ["stopWaiting", { ...waiter, hash: keyless.hash, answer: null, now }]],
  catchUpBooks: [["catchUpBooks", { customerId, terms: { ...claim().terms, allowance: 5 }, now }]],
};

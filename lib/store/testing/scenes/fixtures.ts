// The customer, the claim and the job that the scenes share.
import { sha256 as hash } from "../../../base/util/hash.ts";
import { newApiKey, newCustomer } from "../../../domain/customers/customers.ts";

export const now = Date.parse("2027-01-15T12:00:00Z");
export const later = now + 60_000;
export const seat = { name: "seat", amount: 1, monthly: false };
export const answer = { status: 201, headers: {}, body: new Uint8Array([0, 255]) };
export const effects = {
  charge: null,
  quotas: [],
  records: {
    reads: [{ collection: "n", id: "a", version: null }],
    writes: [{ collection: "n", id: "a", version: "v1", value: "1" }],
  },
};
export const api = { name: "shop", plans: { free: { grant: 3 } } };
export const customer = { ...newCustomer(api, { name: "A" }, now), id: "cus_A" };
export const customerId = customer.id;
export const lease = { customerId, operationId: "op_A", fence: 1 };

export const claim = (changes) => ({
  ...{ customerId, api: "shop", route: "POST /x", requestId: "req_A", newOperationId: "op_A", now },
  ...{
    scope: { key: "k", hash: hash("k") },
    onceHash: hash("once"),
    fingerprint: hash("f"),
    leaseMs: 1000,
    ttlMs: 30_000,
    onLapse: "held",
  },
  ...{
    price: 1,
    terms: { plan: "free", unit: "credits", prepaid: true, allowance: 0, spendLimit: null, lowBalance: null },
    quotas: [{ ...seat, limit: 5 }],
    request: null,
    requestBody: null,
    job: null,
    dryRun: false,
  },
  ...changes,
});
export const job = {
  answer,
  maxQueuedBytes: 100,
  row: {
    ...{ id: "job_A", api: "shop", customerId, user: null, route: "POST /x", type: "t", status: "queued", attempts: 0 },
    ...{
      backoffMs: [10],
      estimateMs: 1,
      keptBytes: 10,
      progress: { pct: 0, step: "queued" },
      error: null,
      attemptLog: [],
      result: null,
    },
    ...{ createdAt: now, runAt: now, startedAt: null, finishedAt: null, expiresAt: later },
  },
};
export const jobIds = { customerId, jobId: "job_A", operationId: "op_A" };
export const claimed = ["claim", claim()];
export const queued = ["claim", claim({ job, onceHash: null })];
export const started = ["startJob", { ...jobIds, node: "n", leaseMsByApi: { shop: 1000 }, now }];

export const finished = ["settleJob", { ...jobIds, fence: 2, now, ending: { result: Buffer.from("1"), effects } }];
export const enrolled = ["enrol", { customer, apiKey: { ...newApiKey(customer, now, "secret").row, id: "key_A" } }];

import { apiKeyCalls } from "./calls/api-keys.ts";
import { conflictCalls } from "./calls/conflicts.ts";
import { customerCalls } from "./calls/customers.ts";
import { doubleChargeCalls } from "./calls/double-charges.ts";
import { idempotencyKeyCalls } from "./calls/idempotency-keys.ts";
import { bulkKeyCalls } from "./calls/idempotency-keys-bulk.ts";
import { jobCalls } from "./calls/jobs.ts";
import { requestCalls } from "./calls/requests.ts";
import { searchCalls } from "./calls/search.ts";
import { webhookCalls } from "./calls/webhooks.ts";

/** Every call under /api/ops/v1, by area. `call.ts` says how to add one. */
export const OPS_AREAS = {
  Customers: customerCalls,
  "API keys": apiKeyCalls,
  Requests: [...requestCalls, ...conflictCalls, ...doubleChargeCalls, ...searchCalls],
  "Idempotency keys": [...idempotencyKeyCalls, ...bulkKeyCalls],
  Jobs: jobCalls,
  Webhooks: webhookCalls,
};

export const OPS_CALLS = Object.values(OPS_AREAS).flat();

import { apiKeyCalls } from "./calls/api-keys.ts";
import { customerCalls } from "./calls/customers.ts";

/** Every call under /api/ops/v1, by area. `call.ts` says how to add one. */
export const OPS_AREAS = {
  Customers: customerCalls,
  "API keys": apiKeyCalls,
};

export const OPS_CALLS = Object.values(OPS_AREAS).flat();

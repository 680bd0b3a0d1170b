import { activityCalls } from "./calls/activity.ts";
import { apiKeyCalls } from "./calls/api-keys.ts";
import { attentionCalls } from "./calls/attention.ts";
import { auditCalls } from "./calls/audit.ts";
import { conflictCalls } from "./calls/conflicts.ts";
import { customerCalls } from "./calls/customers.ts";
import { doubleChargeCalls } from "./calls/double-charges.ts";
import { erasureCalls } from "./calls/erasure.ts";
import { idempotencyKeyCalls } from "./calls/idempotency-keys.ts";
import { bulkKeyCalls } from "./calls/idempotency-keys-bulk.ts";
import { jobCalls } from "./calls/jobs.ts";
import { ledgerCalls } from "./calls/ledger.ts";
import { meteredUsageCalls } from "./calls/metered-usage.ts";
import { nodeCalls } from "./calls/nodes.ts";
import { openApiCalls } from "./calls/openapi.ts";
import { overviewCalls } from "./calls/overview.ts";
import { pauseCalls } from "./calls/pauses.ts";
import { planCalls } from "./calls/plans.ts";
import { playgroundCalls } from "./calls/playground.ts";
import { portalLinkCalls } from "./calls/portal-links.ts";
import { requestCalls } from "./calls/requests.ts";
import { searchCalls } from "./calls/search.ts";
import { sessionCalls } from "./calls/session.ts";
import { shareCalls } from "./calls/shares.ts";
import { statementCalls } from "./calls/statements.ts";
import { systemCalls } from "./calls/system.ts";
import { tokenCalls } from "./calls/tokens.ts";
import { upstreamCalls } from "./calls/upstreams.ts";
import { usageCalls } from "./calls/usage.ts";
import { userCalls } from "./calls/users.ts";
import { webhookCalls } from "./calls/webhooks.ts";

/** Every call under /api/ops/v1, by area. `call.ts` says how to add one. */
export const OPS_AREAS = {
  Customers: [...customerCalls, ...erasureCalls, ...portalLinkCalls],
  "API keys": apiKeyCalls,
  Requests: [...requestCalls, ...conflictCalls, ...doubleChargeCalls, ...searchCalls],
  "Idempotency keys": [...idempotencyKeyCalls, ...bulkKeyCalls],
  Jobs: jobCalls,
  Webhooks: webhookCalls,
  Billing: [...ledgerCalls, ...statementCalls, ...meteredUsageCalls],
  Plans: planCalls,
  Access: [...sessionCalls, ...userCalls, ...tokenCalls, ...auditCalls],
  System: [...attentionCalls, ...upstreamCalls, ...pauseCalls, ...nodeCalls, ...systemCalls, ...openApiCalls],
  Traffic: [...overviewCalls, ...usageCalls, ...shareCalls, ...activityCalls, ...playgroundCalls],
};

export const OPS_CALLS = Object.values(OPS_AREAS).flat();

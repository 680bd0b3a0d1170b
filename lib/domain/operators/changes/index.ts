import * as apiKeys from "./api-keys.ts";
import * as attention from "./attention.ts";
import * as credits from "./credits.ts";
import * as customers from "./customers.ts";
import * as erasure from "./erasure.ts";
import * as idempotencyKeys from "./idempotency-keys.ts";
import * as jobs from "./jobs.ts";
import * as pauses from "./pauses.ts";
import * as plans from "./plans.ts";
import * as playground from "./playground.ts";
import * as portal from "./portal.ts";
import * as sessions from "./sessions.ts";
import * as tokens from "./tokens.ts";
import * as users from "./users.ts";
import * as webhookTools from "./webhook-tools.ts";
import * as webhooks from "./webhooks.ts";

/**
 * All that an operator can change. Each entry is `(queries, args) => changed(…) | refused(…)`, and runs inside the
 * store command `applyChange`, which commits it with its idempotency key and its audit row.
 */
export const CHANGES = {
  ...customers,
  ...apiKeys,
  ...idempotencyKeys,
  ...jobs,
  ...webhooks,
  ...webhookTools,
  ...credits,
  ...plans,
  ...playground,
  ...portal,
  ...sessions,
  ...tokens,
  ...users,
  ...attention,
  ...pauses,
  ...erasure,
};

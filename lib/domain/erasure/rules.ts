import { timeOfId } from "../../base/util/ids.ts";
import { blank, ERASED, ERASED_NAME, keep, type Rules, untouched } from "./rule.ts";

/** Members that only ever hold a name from the config, or one of a fixed list. */
const NAMES = new Set(["api", "plan", "route", "kind", "state", "status"]);

/** Keeps an object's IDs, amounts, times and flags. Nothing nested is kept, since a customer's metadata can be numbers too. */
function idsAndAmounts(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return null;
  const isKept = ([name, member]: [string, unknown]) =>
    typeof member === "string"
      ? NAMES.has(name) || name.endsWith("_at") || (name !== "external_id" && timeOfId(member) !== undefined)
      : typeof member !== "object";
  return Object.fromEntries(Object.entries(value).filter(isKept));
}

const traffic = untouched("node", "api", "route", "outcome");
const finding = {
  rows: "own",
  fields: { ...keep("id", "type", "api", "subject", "customerId", "requestId"), detail: blank },
} as const;

/**
 * What erasing a customer does to each table, in this order. A new table needs a rule here, and so does a new column
 * that can hold text, unless its rows are deleted. `rule.ts` explains them.
 */
export const RULES = {
  customers: {
    rows: "apart",
    fields: {
      ...keep("id", "api", "plan", "namedPlan", "quotas", "overrides", "expiring", "terms", "fraction"),
      name: () => ERASED_NAME,
      externalId: blank,
      email: blank,
      metadata: blank,
    },
  },
  apiKeys: { rows: "delete" },
  portalSessions: { rows: "delete" },
  webhookEndpoints: { rows: "delete" },
  webhookDeliveries: { rows: "delete" },
  webhookEvents: { rows: "delete" },
  alerts: { rows: "delete" },
  records: { rows: "delete", key: ["id", "customerId", "collection"] },
  jobs: { rows: "delete" },
  operations: { rows: "delete" },
  bodies: { rows: "delete apart" },
  bodyParts: { rows: "delete apart" },

  requests: {
    rows: "own",
    fields: {
      ...keep("id", "api", "customerId", "apiKeyId", "method", "route", "outcome", "operationId", "pool"),
      target: () => ERASED,
      address: blank,
      key: blank,
      error: blank,
      diff: blank,
    },
  },
  ledger: {
    rows: "own",
    fields: {
      ...keep("id", "customerId", "kind", "operationId", "requestId", "route", "grantId", "plan", "cost"),
      key: blank,
      fingerprint: blank,
      note: blank,
      reference: blank,
      metering: (metering) => metering && { ...metering, label: null },
    },
  },
  meterTotals: {
    rows: "apart",
    fields: { ...keep("customerId", "day", "route", "name", "quantity", "cost"), label: () => "" },
  },
  attentionReports: finding,
  attention: { ...finding, fields: { ...finding.fields, nodes: "keep" } },
  audit: {
    rows: "mentioning",
    fields: {
      ...keep("id", "actorId", "role", "action", "target", "requestId", "customerId"),
      actor: (actor, { role }) => (role === "customer" ? ERASED_NAME : actor),
      address: (address, { role }) => (role === "customer" ? null : address),
      before: idsAndAmounts,
      after: idsAndAmounts,
    },
  },
  // The keys stay, so that a script's retry cannot create the customer again.
  opsKeys: {
    rows: "mentioning",
    key: ["hash"],
    fields: { ...keep("hash", "fingerprint", "requestId", "customerId"), result: idsAndAmounts },
  },

  monthlyTotals: untouched("month", "customerId", "route"),
  quotaPeaks: untouched("customerId", "quota", "month"),
  usage: untouched("node", "customerId", "apiKeyId", "pool"),
  callerChanges: untouched("customerId"),
  erasures: untouched("customerId", "after"),
  retiredExternalIds: untouched("hash"),
  traffic,
  trafficHours: traffic,
  trafficDays: traffic,
  planLimits: untouched("api", "plan", "kind", "name"),
  settings: untouched("name", "value"),
  users: untouched("id", "email", "role", "passwordHash"),
  credentials: untouched("id", "kind", "hash", "hint", "name", "role", "userId"),
  pauses: untouched("id", "api", "route", "message"),
  nodes: untouched("name", "configDigest"),
  targetChanges: untouched("id", "api", "url", "state", "reason", "node"),
} satisfies Rules;

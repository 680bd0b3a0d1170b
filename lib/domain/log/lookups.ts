import { listAudit } from "../../../db/queries/audit.ts";
import { apiKeyById, peekCustomer } from "../../../db/queries/customers.ts";
import { deliveryById } from "../../../db/queries/delivery-lists.ts";
import { findRequests, jobSummary } from "../../../db/queries/requests.ts";
import { auditEntriesOfRequest, deliveriesOfEvent, ledgerEntryById } from "../../../db/queries/search.ts";
import { endpointById } from "../../../db/queries/webhooks.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer, Row } from "../../../db/tables/index.ts";
import { idBoundary, timeOfId } from "../../base/util/ids.ts";
import { maskTarget } from "../../base/util/mask.ts";
import { MINUTE } from "../../base/util/time.ts";
import { statusOfApiKey } from "../customers/api-keys.ts";
import { chargeOf } from "../explain/facts.ts";
import { isBound } from "../operations/states.ts";
import { locateRequest, traceOperation } from "./trace.ts";

export const HIT_TYPES = [
  "request",
  "idempotency_key",
  "job",
  "customer",
  "api_key",
  "ledger_entry",
  "webhook_endpoint",
  "webhook_delivery",
  "audit_entry",
] as const;

export interface Hit {
  type: (typeof HIT_TYPES)[number];
  id: string;
  label: string;
  /** A few words on its state. */
  detail: string;
  customerId: string | null;
}

/** Of each kind that one text can match many of. */
export const MAX_MATCHES = 10;

type Lookup = (q: Queries, id: string, now: number) => Promise<Hit[]>;

/** The IDs with `prefix` that were made within `ms` of `id`. */
function madeAfter(id: string, prefix: string, ms: number) {
  const at = timeOfId(id) ?? 0;
  return { from: idBoundary(prefix, at), to: idBoundary(prefix, at + ms) };
}

export const auditHit = ({ id, action, actor, target, customerId }: Row<"audit">): Hit => ({
  type: "audit_entry",
  id,
  label: action,
  detail: `${target}, by ${actor}`,
  customerId,
});

/** A call to the ops API has a request ID too, and what it changed is in the audit log. */
const request: Lookup = async (q, id, now) => {
  const found = await locateRequest(q, id, now);
  if (!found) return (await auditEntriesOfRequest(q, id, madeAfter(id, "aud", MINUTE))).map(auditHit);
  const { method, target, route, status, outcome, customerId } = found.request;
  const logged = found.source === "log";
  const detail = logged ? `${status} ${outcome.replace("_", " ")}` : `known from the ${found.source}`;
  return [{ type: "request", id, label: logged ? `${method} ${target}` : (route ?? id), detail, customerId }];
};

/** An operation that no key leads to has no page of its own, so the request that began it stands for it. */
const operation: Lookup = async (q, id, now) => {
  const { operation, ledger } = await traceOperation(q, id);
  if (operation && isBound(operation, now)) {
    const { key, route, state, customerId } = operation;
    return [{ type: "idempotency_key", id, label: key ?? route, detail: `${state}, ${route}`, customerId }];
  }
  const requestId =
    chargeOf({ ledger })?.requestId ??
    operation?.requestId ??
    (await findRequests(q, { operation: id }, { limit: 1, reach: 1 })).rows[0]?.id;
  return requestId === undefined ? [] : request(q, requestId, now);
};

export const customerHit = ({ id, name, api, plan, externalId }: Customer): Hit => ({
  type: "customer",
  id,
  label: name,
  detail: [externalId, api, plan].filter(Boolean).join(", "),
  customerId: id,
});

const delivery: Lookup = async (q, id) => {
  const found = await deliveryById(q, id);
  return found
    ? [{ type: "webhook_delivery", id, label: found.type, detail: found.status, customerId: found.customerId }]
    : [];
};

/** Users and tokens are for admins to list, so others find only the last change to one. */
const lastChange: Lookup = async (q, target) => (await listAudit(q, { target, limit: 1 })).map(auditHit);

/** By the prefix of the ID. */
const LOOKUPS: Record<string, Lookup> = {
  req: request,
  op: operation,
  async job(q, id) {
    const job = await jobSummary(q, id);
    return job ? [{ type: "job", id, label: job.type, detail: job.status, customerId: job.customerId }] : [];
  },
  async cus(q, id) {
    const customer = await peekCustomer(q, id);
    return customer ? [customerHit(customer)] : [];
  },
  async key(q, id, now) {
    const apiKey = await apiKeyById(q, id);
    if (!apiKey) return [];
    const detail = [apiKey.name, statusOfApiKey(apiKey, now)].filter(Boolean).join(", ");
    return [{ type: "api_key", id, label: `API key …${apiKey.hint}`, detail, customerId: apiKey.customerId }];
  },
  async led(q, id, now) {
    const entry = await ledgerEntryById(q, id);
    if (!entry) return [];
    const { kind, route, note, requestId, customerId } = entry;
    const hit: Hit = { type: "ledger_entry", id, label: route ?? note ?? kind, detail: kind, customerId };
    return [hit, ...(requestId === null ? [] : await request(q, requestId, now))];
  },
  async whk(q, id) {
    const endpoint = await endpointById(q, id);
    if (!endpoint) return [];
    const detail = endpoint.disabledAt === null ? "enabled" : "disabled";
    return [{ type: "webhook_endpoint", id, label: maskTarget(endpoint.url), detail, customerId: endpoint.customerId }];
  },
  dlv: delivery,
  async evt(q, eventId, now) {
    const hits: Hit[] = [];
    for (const { id } of await deliveriesOfEvent(q, eventId, madeAfter(eventId, "dlv", 1), MAX_MATCHES)) {
      hits.push(...(await delivery(q, id, now)));
    }
    return hits;
  },
  aud: async (q, id) => (await listAudit(q, { id, limit: 1 })).map(auditHit),
  usr: lastChange,
  tok: lastChange,
};

export const lookUpId: Lookup = async (q, id, now) => (await LOOKUPS[id.slice(0, id.indexOf("_"))]?.(q, id, now)) ?? [];

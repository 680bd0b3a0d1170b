import { listCustomers } from "../../db/queries/customer-lists.ts";
import { apiKeyById, peekCustomer } from "../../db/queries/customers.ts";
import { customerNames, findRequests, jobSummary } from "../../db/queries/requests.ts";
import { customersCalled, ledgerEntryById, operationsWithKey } from "../../db/queries/search.ts";
import type { Queries } from "../../db/session.ts";
import type { Customer } from "../../db/tables/index.ts";
import { isBound } from "../operations/states.ts";
import { searchTerms } from "./search-terms.ts";
import { type Absence, locateRequest, traceOperation, whyAbsent } from "./trace.ts";

export const HIT_TYPES = ["request", "idempotency_key", "job", "customer", "api_key", "ledger_entry"] as const;

export interface Hit {
  type: (typeof HIT_TYPES)[number];
  id: string;
  label: string;
  /** A few words on its state. */
  detail: string;
  customerId: string | null;
}

/** Of each kind that one text can match many of. */
const MAX_MATCHES = 10;

type Lookup = (q: Queries, id: string, now: number) => Promise<Hit[]>;

const request: Lookup = async (q, id, now) => {
  const found = await locateRequest(q, id, now);
  if (!found) return [];
  const { method, target, route, status, outcome, customerId } = found.request;
  const logged = found.source === "log";
  const detail = logged ? `${status} ${outcome.replace("_", " ")}` : `known from the ${found.source}`;
  return [{ type: "request", id, label: logged ? `${method} ${target}` : (route ?? id), detail, customerId }];
};

/** An operation that no key leads to has no page of its own, so the request that began it stands for it. */
const operation: Lookup = async (q, id, now) => {
  const { operation, charge } = await traceOperation(q, id);
  if (operation && isBound(operation, now)) {
    const { key, route, state, customerId } = operation;
    return [{ type: "idempotency_key", id, label: key ?? route, detail: `${state}, ${route}`, customerId }];
  }
  const requestId =
    charge?.requestId ??
    operation?.requestId ??
    (await findRequests(q, { operation: id }, { limit: 1, reach: 1 })).rows[0]?.id;
  return requestId === undefined ? [] : request(q, requestId, now);
};

const customerHit = ({ id, name, api, plan, externalId }: Customer): Hit => ({
  type: "customer",
  id,
  label: name,
  detail: [externalId, api, plan].filter(Boolean).join(", "),
  customerId: id,
});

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
  async key(q, id) {
    const apiKey = await apiKeyById(q, id);
    if (!apiKey) return [];
    const detail = apiKey.revokedAt === null ? "active" : "revoked";
    return [{ type: "api_key", id, label: `API key …${apiKey.hint}`, detail, customerId: apiKey.customerId }];
  },
  async led(q, id, now) {
    const entry = await ledgerEntryById(q, id);
    if (!entry) return [];
    const { kind, route, note, requestId, customerId } = entry;
    const hit: Hit = { type: "ledger_entry", id, label: route ?? note ?? kind, detail: kind, customerId };
    return [hit, ...(requestId === null ? [] : await request(q, requestId, now))];
  },
};

/** Exact matches come first: IDs, idempotency keys, then customers. */
export async function search(q: Queries, args: { text: string; now: number; retentionMs: number }) {
  const { now, retentionMs } = args;
  const { ids, texts } = searchTerms(args.text);
  const hits: Hit[] = [];
  let absence: Absence | undefined;
  for (const id of ids) {
    const found = (await LOOKUPS[id.slice(0, id.indexOf("_"))]?.(q, id, now)) ?? [];
    hits.push(...found);
    if (found.length === 0 && id.startsWith("req_")) absence ??= await whyAbsent(q, id, now, retentionMs);
  }
  for (const { id } of await operationsWithKey(q, texts, MAX_MATCHES)) hits.push(...(await operation(q, id, now)));

  const customers = await customersCalled(q, texts, MAX_MATCHES);
  const part = ids.length === 0 ? texts.at(-1) : undefined;
  // The databases fold only ASCII letters, and a name's first letter is the likeliest other one to be in upper case.
  for (const text of new Set(part && [part, part.toLowerCase().replace(/(?<!\p{L})[^\0-\x7f]/gu, upperCase)])) {
    customers.push(...(await listCustomers(q, { text, limit: MAX_MATCHES })));
  }
  hits.push(...customers.map(customerHit));

  const distinct = [...new Map(hits.map((hit) => [hit.id, hit])).values()];
  const owners = distinct.map(({ customerId }) => customerId);
  const names = await customerNames(q, owners);
  return { hits: distinct.map((hit) => ({ ...hit, customer: names.get(hit.customerId ?? "") })), absence };
}

const upperCase = (letter: string) => letter.toUpperCase();

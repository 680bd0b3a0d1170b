import { deleteExpiredOperations, lapsedOperations } from "../../../../db/queries/operations.ts";
import { standard } from "../../../base/contracts/standard.ts";
import { sha256 } from "../../../base/util/hash.ts";
import { lockCharge, refund } from "../../billing/charges.ts";
import { createCustomer } from "../../customers/customers.ts";
import { cancelUnstartedJob, settleJob, startJob } from "../../jobs/commands.ts";
import { lockJob, revive } from "../../jobs/lifecycle.ts";
import { beginAsk, settleAsk } from "../../recovery/commands.ts";
import { claim } from "../claim.ts";
import { classify } from "../endings.ts";
import { purge, resolve } from "../intervene.ts";
import { abandon, settle } from "../settle.ts";
import { stopWaiting } from "../takeover.ts";
import { lockOperation } from "../transitions.ts";
import { lapse, reclaim, renew } from "../upkeep.ts";
import {
  BACKOFF,
  CONCURRENCY,
  ESTIMATE,
  GRANT,
  getsAnswer,
  JOB_KEEP,
  LEASE,
  MAX_QUEUED,
  onceOf,
  PREPAID,
  priceOf,
  REPORTS,
  RETENTION,
  ROUTES,
  rateOf,
  requestOf,
  SEATS,
  TIMEOUT,
  TTL,
} from "./terms.ts";

const statusOf = (ending) => (REPORTS[ending] ? 201 : { refusal: 400, failure: 500 }[ending]);
export const CUSTOMERS = PREPAID.map((_, customer) => `cus_${customer}`);

const answerOf = (status, text) => ({ status, headers: {}, body: Buffer.from(text) });
const seatsOf = (amount) => (amount > 0 ? [{ name: "seat", amount, monthly: false, limit: SEATS }] : []);
const termsOf = (customer) => ({
  ...{ plan: "", unit: "credits", prepaid: PREPAID[customer] },
  ...{ allowance: 0, spendLimit: null, lowBalance: null },
});
const scopeOf = ({ customer, key }) => (key === null ? null : { key, hash: sha256(`${key}:${customer}`) });
const onceHashOf = (call) => onceOf(call) && sha256(`${onceOf(call)}:${call.customer}`);
const idsOf = ({ op, call }) => ({ customerId: CUSTOMERS[call.customer], operationId: op, jobId: `job_${op}` });

function circumstances(call) {
  const { once = false, retrySafe = false } = ROUTES[call.route];
  return { once, retrySafe, keyed: once || call.key !== null || call.retryCount !== undefined };
}

function effectsOf({ name }, ending) {
  const records = { reads: [], writes: [{ collection: "runs", id: name, version: name, value: "{}" }] };
  if (!REPORTS[ending]) return null;
  const { charge, used } = REPORTS[ending];
  return { charge, metered: { usage: { units: used }, estimated: false }, quotas: [], records };
}

const retryHashOf = (call) => sha256(`${requestOf(call)}:${call.customer}`);
const keylessOf = (call, now) =>
  call.retryCount === undefined
    ? undefined
    : { hash: retryHashOf(call), count: call.retryCount, arrivedAt: now, awaited: null };
const meterOf = (call) =>
  ROUTES[call.route].metered && { rates: { units: rateOf(call) }, per: 10, label: null, estimate: { units: ESTIMATE } };

/**
 * The store's real commands within the transaction `q`, taking and giving what the model does. An attempt is
 * `{ name, op, call, fence }`: what a node would remember of it.
 */
export function subject(q, now) {
  const hangUp = ({ op, name, call }) =>
    stopWaiting(q, { ...idsOf({ op, call }), requestId: name, hash: retryHashOf(call), answer: null, now });
  const withLock = async (attempt, use) => {
    const locked = await lockOperation(q, idsOf(attempt));
    return locked ? use(locked) : "gone";
  };

  return {
    async reset() {
      const { audit, customers, operations, jobs, ledger, meterTotals, records, requests } = q.tables;
      for (const table of [audit, customers, operations, jobs, ledger, meterTotals, records, requests])
        await q.db.delete(table);
      const blank = { api: "shop", name: "", externalId: null, plan: "", namedPlan: null, trial: false };
      for (const id of CUSTOMERS) await createCustomer(q, { ...blank, id, grant: GRANT, now });
    },

    /** As the batch runner does, so that commands meet in rows that were read before any of them ran. */
    async readAhead(attempts) {
      await q.customers.load(CUSTOMERS.map((id) => [id]));
      await q.operations.load(attempts.map(({ op }) => [op]));
      const scopes = attempts.flatMap(({ call }) => scopeOf(call) ?? []);
      await q.operations.loadByAlias(scopes.map(({ key, hash }) => [key, hash]));
    },

    async call(call) {
      const { seats, job } = ROUTES[call.route];
      const customerId = CUSTOMERS[call.customer];
      const result = await claim(q, {
        ...{ customerId, api: "shop", route: call.route, requestId: call.name, newOperationId: `op_${call.name}` },
        ...{ scope: scopeOf(call), onceHash: onceHashOf(call), fingerprint: sha256(requestOf(call)) },
        ...{ meter: meterOf(call), keyless: keylessOf(call, now) },
        concurrency: job ? undefined : CONCURRENCY[call.customer],
        ...{
          price: priceOf(call),
          terms: termsOf(call.customer),
          quotas: seatsOf(seats),
          now,
          leaseMs: LEASE,
          ttlMs: TTL,
        },
        ...{ request: { method: "POST", target: "/", headers: {} }, requestBody: null, dryRun: false },
        onLapse: classify(standard, "uncertain", circumstances(call)).state,
        job: job
          ? { row: jobRow(call, customerId, now), answer: answerOf(202, call.name), maxQueuedBytes: MAX_QUEUED }
          : null,
      });
      if (result.kind === "granted")
        return { granted: result.operationId, attempt: result.attempt, fence: result.fence };
      if (result.reason === "request_in_progress" && call.retryCount) {
        await hangUp({ op: result.operationId, name: call.name, call });
      }
      if (result.kind === "refused") return { refused: result.reason };
      return { replayed: { status: result.answer.status, body: `${Buffer.from(result.answer.body)}` } };
    },

    hangUp,

    settle(attempt, ending) {
      const status = statusOf(ending);
      const answered = getsAnswer(attempt, ending);
      const known = { ...circumstances(attempt.call), ...(answered && { keyed: false }) };
      // As the gateway does: with nothing reported, a stream that the backend cut runs again if that is safe.
      const runsAgain = ending === "cut_by_backend" && known.keyed && known.retrySafe;
      const unanswered = ending === "dropped" ? "uncertain" : "not_sent";
      const happened = status ? { status, fromUpstream: true, withRetryAfter: false } : unanswered;
      const { state, uncertain } = classify(standard, runsAgain ? "uncertain" : happened, known);
      return settle(q, {
        ...{ ...idsOf(attempt), fence: attempt.fence, state, uncertain, answered, now },
        answer:
          state === "completed"
            ? { ...answerOf(status, attempt.name), ...(ending.startsWith("cut") && { body: null }) }
            : null,
        effects: runsAgain ? null : effectsOf(attempt, ending),
        log: logRow(q, attempt),
      });
    },

    renew: (attempt) => renew(q, { ...idsOf(attempt), fence: attempt.fence, leaseUntil: now + LEASE }),

    // The node never heard of the operation, so it has only the ID that it offered.
    abandon: ({ name, call }) =>
      abandon(q, {
        ...{ ...idsOf({ op: `op_${name}`, call }), requestId: name, now },
        ...{ scope: scopeOf(call), onceHash: onceHashOf(call) },
      }),

    /** `suspects` stand for candidates that a slow sweeper read long ago, and that may no longer be due. */
    async sweep(suspects) {
      const lapsed = await lapsedOperations(q, { now, limit: 500 });
      for (const ids of [...lapsed, ...suspects.map(idsOf)]) await lapse(q, { ...ids, now });
      await reclaim(q, { now, limit: 500, retentionMs: RETENTION });
      const ids = suspects.map(({ op }) => op);
      await deleteExpiredOperations(q, ids, now);
    },

    purge: (attempt) => withLock(attempt, (locked) => purge(q, locked, now)),

    resolve(attempt, as) {
      const completed = { state: "completed", answer: answerOf(201, "resolved"), charge: as === "charged" };
      return withLock(attempt, (locked) => resolve(q, locked, as === "retryable" ? { state: as } : completed, now));
    },

    beginAsk: ({ op, call }) =>
      beginAsk(q, {
        ...{ customerId: CUSTOMERS[call.customer], operationId: op },
        ...{ early: true, timeoutMs: TIMEOUT, leaseMs: LEASE, node: "node", now },
      }),

    async settleAsk(ask, finding) {
      const ending = { state: "completed", uncertain: false, answer: answerOf(201, ask.name) };
      const effects = effectsOf(ask, finding);
      const said = effects ? { finding: "answer", status: 201, ending, effects } : { finding, detail: null };
      if ((await settleAsk(q, { ...ask.lease, said, now })) === "stale") return "stale";
      const { state } = await q.operations.get(ask.op);
      return state === "held" ? "still held" : state;
    },

    async refund({ op }) {
      const charged = await lockCharge(q, op);
      if (!charged?.left) return charged ? "already_refunded" : "not_charged";
      return refund(q, charged, charged.left, {}, now).amount;
    },

    startJob: (attempt) => startJob(q, { ...idsOf(attempt), node: "node", leaseMsByApi: { shop: LEASE }, now }),

    settleJob(attempt, ending) {
      const effects = effectsOf(attempt, ending);
      const failure = { error: { type: ending, message: "" }, final: ending === "refusal" };
      const how = effects ? { result: Buffer.from("null"), effects } : ending === "not_sent" ? "interrupted" : failure;
      return settleJob(q, { ...idsOf(attempt), fence: attempt.fence, ending: how, now });
    },

    cancelJob: async (attempt, customer) =>
      (await cancelUnstartedJob(q, { ...idsOf(attempt), customerId: CUSTOMERS[customer], now }))?.status,

    async reviveJob(attempt) {
      const locked = await lockJob(q, idsOf(attempt));
      if (locked?.job.status !== "failed") return "not_failed";
      return revive(q, locked, seatsOf(ROUTES.report.seats), now)?.reason ?? "queued";
    },
  };
}

const jobRow = ({ name, route }, customerId, now) => ({
  ...{ id: `job_op_${name}`, api: "shop", customerId, user: null, route, type: route, status: "queued" },
  ...{ attempts: 0, backoffMs: BACKOFF, estimateMs: 0, progress: { pct: 0, step: "queued" }, attemptLog: [] },
  ...{ createdAt: now, runAt: now, startedAt: null, finishedAt: null, expiresAt: now + JOB_KEEP },
  ...{ error: null, result: null, keptBytes: 1 },
});

/** Only its ID is looked at. */
function logRow({ tables }, { name }) {
  const columns = Object.entries(tables.requests).filter(([, column]) => column?.columnType);
  const blank = (column) => (!column.notNull ? null : column.getSQLType().startsWith("text") ? "" : 0);
  return { ...Object.fromEntries(columns.map(([field, column]) => [field, blank(column)])), id: name };
}

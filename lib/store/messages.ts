// Between threads, a structured clone spells out the names of each object's fields, and the reader looks every one of
// them up again. So the commands that each call makes, and a replay, travel as flat lists of values, and all others as they are.
//
// To add a field, put it in both lists of its form: the object will not compile until you do. A field that is null or
// undefined on most calls adds one byte to their message, and whatever it holds on the others is cloned.
import { isLarge, type StoredBody } from "../../db/large-body.ts";
import type { RequestRow } from "../../db/tables/index.ts";
import { asBuffer } from "../base/util/bytes.ts";
import { KIB } from "../base/util/units.ts";
import type { SettleJobArgs } from "../domain/jobs/commands.ts";
import { type Completion, isCompletion } from "../domain/jobs/endings.ts";
import type { NewJob } from "../domain/jobs/lifecycle.ts";
import type { LogBatch } from "../domain/log/commands.ts";
import type { ClaimArgs, Stored } from "../domain/operations/claim.ts";
import type { SettleArgs } from "../domain/operations/settle.ts";
import type { CallLog, Effects, StoredAnswer } from "../domain/operations/transitions.ts";
import type { StagedRecords } from "../domain/records/commit.ts";

/** With every field named, the optional ones too. */
type Whole<Value> = Value & Record<keyof Value, unknown>;

export interface Form<Value, Flat> {
  flatten(value: Value): Flat;
  restore(flat: Flat): Value;
}

const form =
  <Value extends object>() =>
  <const Flat>(flatten: (value: Value) => Flat, restore: (flat: Flat) => Whole<Value>): Form<Value, Flat> => ({
    flatten,
    restore,
  });

const MAX_BYTES_AS_TEXT = 2 * KIB;

/** A few bytes are quicker to send as text. Cloning a view of more would copy all of the buffer under it. */
function flattenBytes(bytes: StoredBody): string | StoredBody {
  if (isLarge(bytes)) return bytes;
  if (bytes.length <= MAX_BYTES_AS_TEXT) return asBuffer(bytes).toString("latin1");
  return bytes.length < bytes.buffer.byteLength ? new Uint8Array(bytes) : bytes;
}

const restoreBytes = (flat: string | StoredBody | null) =>
  typeof flat === "string" ? Buffer.from(flat, "latin1") : flat;

// biome-ignore format: the lists are easier to compare when their lines match.
const request = form<NonNullable<ClaimArgs["request"]>>()(
  (r) => [r.method, r.target, r.headers, r.peer, r.recover, r.bodyOmitted],
  ([method, target, headers, peer, recover, bodyOmitted]) => ({ method, target, headers, peer, recover, bodyOmitted }),
);

// biome-ignore format: as above.
const terms = form<ClaimArgs["terms"]>()(
  (t) => [t.plan, t.unit, t.prepaid, t.allowance, t.spendLimit, t.lowBalance],
  ([plan, unit, prepaid, allowance, spendLimit, lowBalance]) => ({ plan, unit, prepaid, allowance, spendLimit, lowBalance }),
);

const answer = form<StoredAnswer>()(
  (a) => [a.status, a.headers, a.body && flattenBytes(a.body)],
  ([status, headers, body]) => ({ status, headers, body: restoreBytes(body) }),
);

// biome-ignore format: as above.
const log = form<CallLog>()(
  (r) => [
    r.id, r.at, r.apiKeyId, r.address, r.method, r.target, r.status, r.outcome, r.durationMs, r.key,
    r.price, r.pool, r.poolLimit, r.poolUsed, r.error, r.diff,
  ],
  ([
    id, at, apiKeyId, address, method, target, status, outcome, durationMs, key,
    price, pool, poolLimit, poolUsed, error, diff,
  ]) => ({
    id, at, apiKeyId, address, method, target, status, outcome, durationMs, key,
    price, pool, poolLimit, poolUsed, error, diff,
  }),
);

const row = form<RequestRow>()(
  (r) => [r.api, r.customerId, r.route, r.operationId, log.flatten(r)],
  ([api, customerId, route, operationId, flatLog]) =>
    Object.assign(log.restore(flatLog), { api, customerId, route, operationId }),
);

// biome-ignore format: as above.
export const appendLog = form<LogBatch>()(
  (b) => [b.requests.map(row.flatten), b.amended, b.traffic, b.usage, b.replays, b.usedApiKeys, b.now],
  ([requests, amended, traffic, usage, replays, usedApiKeys, now]) => ({
    requests: requests.map(row.restore), amended, traffic, usage, replays, usedApiKeys, now,
  }),
);

// biome-ignore format: as above.
const jobRow = form<NewJob["row"]>()(
  (j) => [
    j.id, j.api, j.customerId, j.user, j.apiKeyId, j.route, j.type, j.status, j.attempts, j.backoffMs, j.estimateMs,
    j.progress, j.error, j.attemptLog, j.createdAt, j.runAt, j.startedAt, j.finishedAt, j.expiresAt, j.keptBytes, j.result,
  ],
  ([
    id, api, customerId, user, apiKeyId, route, type, status, attempts, backoffMs, estimateMs,
    progress, error, attemptLog, createdAt, runAt, startedAt, finishedAt, expiresAt, keptBytes, result,
  ]) => ({
    id, api, customerId, user, apiKeyId, route, type, status, attempts, backoffMs, estimateMs,
    progress, error, attemptLog, createdAt, runAt, startedAt, finishedAt, expiresAt, keptBytes, result,
  }),
);

const job = form<NewJob>()(
  (j) => [jobRow.flatten(j.row), j.maxQueuedBytes, answer.flatten(j.answer), j.log && log.flatten(j.log)],
  ([flatRow, maxQueuedBytes, flatAnswer, flatLog]) => ({
    row: jobRow.restore(flatRow),
    maxQueuedBytes,
    answer: answer.restore(flatAnswer) as NewJob["answer"],
    log: flatLog && log.restore(flatLog),
  }),
);

// biome-ignore format: as above.
export const claim = form<ClaimArgs>()(
  (a) => [
    a.customerId, a.api, a.route, a.requestId, a.newOperationId, a.now, a.onceHash, a.fingerprint,
    a.price, terms.flatten(a.terms), a.quotas, a.meter, a.concurrency,
    a.leaseMs, a.ttlMs, a.onLapse, a.job && job.flatten(a.job), a.dryRun, a.spareLeases, a.keyless,
    a.scope?.key ?? "", a.scope?.hash, a.request && request.flatten(a.request), a.requestBody && flattenBytes(a.requestBody),
  ],
  ([
    customerId, api, route, requestId, newOperationId, now, onceHash, fingerprint,
    price, flatTerms, quotas, meter, concurrency,
    leaseMs, ttlMs, onLapse, flatJob, dryRun, spareLeases, keyless,
    key, hash, flatRequest, body,
  ]) => ({
    customerId, api, route, requestId, newOperationId, now, onceHash, fingerprint,
    price, terms: terms.restore(flatTerms), quotas, meter, concurrency,
    leaseMs, ttlMs, onLapse, job: flatJob && job.restore(flatJob), dryRun, spareLeases, keyless,
    scope: hash ? { key, hash } : null, request: flatRequest && request.restore(flatRequest), requestBody: restoreBytes(body),
  }),
);

const recordWrite = form<StagedRecords["writes"][number]>()(
  (w) => [w.collection, w.id, w.version, w.value],
  ([collection, id, version, value]) => ({ collection, id, version, value }),
);

const effects = form<Effects>()(
  (e) => [e.charge, e.metered, e.quotas, e.records?.reads, e.records?.writes.map(recordWrite.flatten)],
  ([charge, metered, quotas, reads, writes]) => ({
    charge,
    metered,
    quotas,
    records: reads && writes ? { reads, writes: writes.map(recordWrite.restore) } : null,
  }),
);

// biome-ignore format: as above.
export const settle = form<SettleArgs>()(
  (a) => [
    a.customerId, a.operationId, a.fence, a.state, a.uncertain, a.now, a.cutBy, a.answered,
    a.answer && answer.flatten(a.answer), a.effects && effects.flatten(a.effects), a.log && log.flatten(a.log),
  ],
  ([
    customerId, operationId, fence, state, uncertain, now, cutBy, answered,
    flatAnswer, flatEffects, flatLog,
  ]) => ({
    customerId, operationId, fence, state, uncertain, now, cutBy, answered,
    answer: flatAnswer && answer.restore(flatAnswer),
    effects: flatEffects && effects.restore(flatEffects),
    log: flatLog && log.restore(flatLog),
  }),
);

const completion = form<Completion>()(
  (c) => [flattenBytes(c.result), effects.flatten(c.effects)],
  ([result, flatEffects]) => ({ result: restoreBytes(result) as StoredBody, effects: effects.restore(flatEffects) }),
);

// biome-ignore format: as above.
export const settleJob = form<SettleJobArgs>()(
  (a) => [
    a.customerId, a.operationId, a.jobId, a.fence, a.now,
    isCompletion(a.ending) ? completion.flatten(a.ending) : a.ending,
  ],
  ([customerId, operationId, jobId, fence, now, e]) => ({
    customerId, operationId, jobId, fence, now,
    ending: typeof e === "object" && "length" in e ? completion.restore(e) : e,
  }),
);

// biome-ignore format: as above.
export const stored = form<Stored>()(
  (s) => [s.operationId, s.firstRequestId, answer.flatten(s.answer), s.job],
  ([operationId, firstRequestId, flatAnswer, job]) => ({
    kind: "stored", operationId, firstRequestId, answer: answer.restore(flatAnswer) as Stored["answer"], job,
  }),
);

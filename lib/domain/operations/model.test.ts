import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../../db/connection.ts";
import { migrate } from "../../../db/migrate.ts";
import { createSession } from "../../../db/session.ts";
import { createDatabase } from "../../../e2e/support/services.ts";
import { DATABASES } from "../../testing/gate.ts";
import { checkBooks } from "../billing/check.ts";
import { Model } from "./testing/model.ts";
import { CUSTOMERS, subject } from "./testing/subject.ts";
import { CONCURRENCY, LEASE, PREPAID, REPORTS, ROUTES, TTL, UNCLAIMED } from "./testing/terms.ts";

// MODEL_SEED and MODEL_RUNS explore further than the suite has time for.
const SEED = Number(process.env.MODEL_SEED ?? 1);
const RUNS = { sqlite: 120, postgres: 30 };

const customer = fc.constantFrom(0, 0, 1);
const key = fc.constantFrom("a", "a", "b", "c", null, null);
/** Counted back from the newest, so that steps mostly meet on the same few operations. */
const pick = fc.oneof({ arbitrary: fc.nat(1), weight: 3 }, { arbitrary: fc.nat(20), weight: 1 });
const ending = fc.constantFrom(
  "success",
  ...Object.keys(REPORTS),
  "failure",
  "refusal",
  "not_sent",
  "dropped",
  "dropped",
);
const of = (weight, kind, fields) => ({ weight, arbitrary: fc.record({ kind: fc.constant(kind), ...fields }) });

const step = fc.oneof(
  of(5, "call", { customer, key, route: fc.nat(1), body: fc.nat(2), ackLost: fc.constantFrom(false, false, true) }),
  of(5, "retry", { pick, newKey: fc.option(key, { nil: undefined, freq: 2 }), ackLost: fc.boolean() }),
  of(6, "end", { pick, ending }),
  of(4, "wait", { ms: fc.constantFrom(1, LEASE / 2, LEASE - 1, LEASE, LEASE, TTL - LEASE, TTL, UNCLAIMED) }),
  of(2, "hangUp", { pick }),
  of(2, "sweep", { slow: fc.boolean() }),
  of(1, "renew", { pick }),
  of(1, "purge", { pick }),
  of(2, "resolve", { pick, as: fc.constantFrom("retryable", "charged", "free") }),
  of(3, "ask", { pick }),
  of(3, "recover", { pick, said: fc.constantFrom("not_run", "not_run", "unknown", "success", "cheap") }),
  of(1, "refund", { pick }),
  of(3, "startJob", { pick }),
  of(1, "cancelJob", { pick, customer }),
  of(1, "reviveJob", { pick }),
);

/** Each batch is one transaction, and a crash ends some before their commit. */
const history = fc.record({
  routes: fc.array(fc.constantFrom(...Object.keys(ROUTES)), { minLength: 2, maxLength: 2 }),
  batches: fc.array(
    fc.record({
      steps: fc.array(step, { minLength: 1, maxLength: 6 }),
      crashes: fc.integer({ min: 0, max: 11 }).map((n) => n === 11),
    }),
    { maxLength: 40, size: "max" },
  ),
});

/** Few random histories come by all of this: takeovers that wait, run again and replay, a cut, and a cost past the credit. */
const SDK_HISTORY = {
  routes: ["chat", "transcript"],
  batches: [
    { kind: "call", customer: 0, key: null, route: 0 },
    { kind: "hangUp", pick: 0 },
    { kind: "retry", pick: 0 },
    { kind: "end", pick: 0, ending: "cut_by_backend" },
    { kind: "retry", pick: 0 },
    { kind: "hangUp", pick: 0 },
    { kind: "end", pick: 0, ending: "cheap" },
    { kind: "retry", pick: 0 },
    { kind: "call", customer: 0, key: "a", route: 1, body: 0 },
    { kind: "end", pick: 0, ending: "cut_by_caller" },
    { kind: "retry", pick: 0 },
    { kind: "call", customer: 0, key: "b", route: 1, body: 0 },
    { kind: "end", pick: 0, ending: "heavy" },
  ].map((step) => ({ steps: [step], crashes: false })),
};

/** Nor by this: a `not_run` that is too early and one that is believed, a second ask at once, and an answer that comes twice. */
const RECOVERY_HISTORY = {
  routes: ["order", "order"],
  batches: [
    { kind: "call", customer: 0, key: "a", route: 0, body: 0 },
    { kind: "end", pick: 0, ending: "dropped" },
    { kind: "ask", pick: 0 },
    { kind: "ask", pick: 0 },
    { kind: "wait", ms: 2 * LEASE },
    { kind: "recover", pick: 0, said: "not_run" },
    { kind: "ask", pick: 0 },
    { kind: "recover", pick: 0, said: "not_run" },
    { kind: "retry", pick: 0 },
    { kind: "end", pick: 0, ending: "dropped" },
    { kind: "ask", pick: 0 },
    { kind: "recover", pick: 0, said: "success" },
    { kind: "recover", pick: 0, said: "success" },
  ].map((step) => ({ steps: [step], crashes: false })),
};

/** Takes one step in the store and in the model, and returns what both answered. */
async function take(step, q, { model, attempts, routes, nextName }) {
  const store = subject(q, model.now);
  const agree = (actual, expected) => {
    expect(actual, JSON.stringify(step)).toEqual(expected);
    return expected;
  };
  const isForJob = step.kind.endsWith("Job");
  const candidates = attempts.filter(({ call }) => !isForJob || ROUTES[call.route].job);
  const attempt = candidates.at(-1 - (step.pick % candidates.length));
  if ("pick" in step && !attempt) return undefined;
  // No key leads an operator to such an operation.
  if (attempt?.call.retryCount !== undefined && ["purge", "resolve", "ask"].includes(step.kind)) return undefined;

  switch (step.kind) {
    case "call":
    case "retry": {
      const fresh = { customer: step.customer, key: step.key, route: routes[step.route], body: step.body };
      const call = { ...(step.kind === "call" ? fresh : attempt.call), name: nextName() };
      if (step.newKey !== undefined) call.key = step.newKey;
      // As from an SDK: each first attempt is another request, and its retries count upwards.
      const isRetry = step.kind === "retry" && attempt.call.retryCount !== undefined;
      call.retryCount = undefined;
      if (call.key === null && ROUTES[call.route].sdk) {
        Object.assign(call, isRetry ? { retryCount: Number(call.name.slice(1)) } : { retryCount: 0, body: call.name });
      }
      const { fence, ...answer } = await store.call(call);
      agree(answer, model.call(call));
      const ackLost = step.ackLost && call.retryCount === undefined;
      if (answer.granted) attempts.push({ name: call.name, op: answer.granted, call, fence, ackLost });
      const got = answer.refused ?? (answer.replayed ? "replayed" : answer.attempt > 1 ? "rerun" : "granted");
      return call.retryCount ? `without a key ${got}` : got;
    }
    case "ask": {
      const name = nextName();
      const { kind, lease } = await store.beginAsk(attempt);
      if (lease) attempt.asks = [{ name, lease }, ...(attempt.asks ?? [])];
      return agree(kind, model.beginAsk(attempt.op, name));
    }
    case "recover": {
      // Now and then an earlier ask, from a node that stalled.
      const asked = attempt.asks?.[step.pick % attempt.asks.length];
      if (!asked) return undefined;
      const ask = { ...attempt, ...asked };
      return agree(await store.settleAsk(ask, step.said), model.settleAsk(ask, step.said));
    }
    case "hangUp":
      if (!model.hangUp(attempt)) return undefined;
      attempt.hungUp = true;
      return store.hangUp(attempt);
    case "startJob": {
      const name = nextName();
      const started = await store.startJob(attempt);
      if (started) attempts.push({ name, op: attempt.op, call: attempt.call, fence: started.fence, ofJob: true });
      return agree(started !== null, model.startJob(attempt.op, name));
    }
    case "end":
      if (attempt.ackLost) return agree(await store.abandon(attempt), model.abandon(attempt));
      if (attempt.ofJob)
        return agree(await store.settleJob(attempt, step.ending), model.settleJob(attempt, step.ending));
      if (ROUTES[attempt.call.route].job) return undefined;
      return agree(await store.settle(attempt, step.ending), model.settle(attempt, step.ending));
    case "renew":
      if (ROUTES[attempt.call.route].job && !attempt.ofJob) return undefined;
      return agree(await store.renew(attempt), model.renew(attempt));
    case "wait":
      model.now += step.ms;
      return undefined;
    case "sweep":
      return agree(await store.sweep(step.slow ? attempts : []), model.sweep());
    default: {
      const option = step.as ?? step.customer;
      return agree(await store[step.kind](attempt, option), model[step.kind](attempt.op, option));
    }
  }
}

const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

/** What has committed is what the model has, no more and no less. */
async function expectSameTables({ db, tables }, model) {
  const read = (name) => db.select().from(tables[name]);
  const [jobs, ledger, records] = [await read("jobs"), await read("ledger"), await read("records")];

  const operations = (await read("operations")).map(({ id, customerId, state, reserved, scopeHash, key }) => {
    const job = jobs.find(({ operationId }) => operationId === id);
    return [id, customerId, state, reserved, scopeHash && key, job?.status, job?.attempts];
  });
  expect(sorted(operations)).toEqual(
    sorted(
      model.ops.map(({ id, customer, state, hold, key, job }) => {
        return [id, CUSTOMERS[customer], state, hold?.price, key, job?.status, job?.attempts];
      }),
    ),
  );
  expect(jobs).toHaveLength(model.ops.filter(({ job }) => job).length);
  expect(sorted((await read("requests")).map(({ id }) => id))).toEqual(sorted(model.logged));

  for (const { id, balance, reserved, fraction, running, quotas, queuedBytes, failedBytes } of await read(
    "customers",
  )) {
    const customer = CUSTOMERS.indexOf(id);
    const own = ({ customerId }) => customerId === id;
    const seats = { seats: quotas.seat?.active ?? 0, reservedSeats: quotas.seat?.reserved ?? 0 };
    expect({ balance, reserved, fraction, ...seats }).toEqual(model.account(customer));
    const isRunning = (op) => op.customer === customer && op.state === "running";
    expect(running).toBe(CONCURRENCY[customer] ? model.ops.filter(isRunning).length : 0);
    const jobsThatAre = (...statuses) => jobs.filter((job) => own(job) && statuses.includes(job.status)).length;
    expect([queuedBytes, failedBytes]).toEqual([jobsThatAre("queued", "running"), jobsThatAre("failed", "cancelled")]);
    if (PREPAID[customer]) expect(balance - reserved).toBeGreaterThanOrEqual(0);

    const book = model.books[customer];
    const entries = ledger.filter(own).map(({ kind, amount, operationId, uncollected }) => ({
      kind,
      amount,
      op: operationId,
      uncollected: uncollected || undefined,
    }));
    expect(sorted(entries)).toEqual(sorted(book.ledger));
    expect(sorted(records.filter(own).map(({ id }) => id))).toEqual(sorted(book.records));
  }
}

const CRASH = new Error("The node crashed before the commit");

async function replay(session, { routes, batches }, seen) {
  let names = 0;
  const world = { model: new Model(), attempts: [], routes, nextName: () => `r${++names}` };
  await session.transaction((q) => subject(q, 0).reset());
  for (const { steps, crashes } of batches) {
    const { ops, books, logged } = world.model;
    const before = structuredClone({ ops, books, logged, attempts: world.attempts });
    await session
      .transaction(async (q) => {
        await subject(q, world.model.now).readAhead(world.attempts);
        for (const step of steps) seen.add(`${step.kind} ${await take(step, q, world)}`);
        if (crashes) throw CRASH;
      })
      .catch((error) => {
        if (error !== CRASH) throw error;
        const { attempts, ...state } = before;
        Object.assign(world.model, state);
        world.attempts = attempts;
      });
    await session.transaction((q) => expectSameTables(q, world.model));
  }
  const { problems } = await session.transaction(checkBooks);
  expect(problems.filter(({ kind }) => kind === "fraction" || kind === "usage_total")).toEqual([]);
  if (world.model.books.some(({ ledger }) => ledger.some(({ uncollected }) => uncollected))) seen.add("uncollected");
}

describe.each(DATABASES)("on %s", (dialect) => {
  test("any interleaving of calls, endings, crashes and interventions does what the model does", async () => {
    const location = dialect === "sqlite" ? { dialect, file: ":memory:" } : { dialect, url: await createDatabase() };
    const connection = await connect(location, "write");
    onTestFinished(() => connection.close());
    await migrate(connection);
    const session = createSession(connection);
    const seen = new Set();

    await fc.assert(
      fc.asyncProperty(history, (history) => replay(session, history, seen)),
      {
        endOnFailure: true,
        examples: [[SDK_HISTORY], [RECOVERY_HISTORY]],
        seed: SEED,
        numRuns: Number(process.env.MODEL_RUNS ?? RUNS[dialect]),
      },
    );

    // A generator that never reached these would prove nothing about them.
    const due = [
      ...["rerun", "replayed", "request_in_progress", "outcome_unknown"].map((answer) => `retry ${answer}`),
      ...["idempotency_key_reused", "quota_exceeded", "queue_full"].map((answer) => `call ${answer}`),
      ...["ask not_now", "recover still held", "recover retryable", "recover completed", "recover stale"],
      ...["end stale", "end 2", "purge true", "purge false", "resolve true", "refund 1", "startJob true"],
      ...["rerun", "replayed", "request_in_progress"].map((answer) => `retry without a key ${answer}`),
      ...["retry result_not_stored", "uncollected"],
    ];
    expect(due.filter((sight) => !seen.has(sight))).toEqual([]);
  }, 600_000);
});

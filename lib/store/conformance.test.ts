import { getTableName } from "drizzle-orm";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../db/connection.ts";
import { newId } from "../base/util/ids.ts";
import { newApiKey, newCustomer } from "../domain/customers/customers.ts";
import { DATABASES, freshStore } from "../testing/gate.ts";
import { times } from "../testing/http.ts";
import { locate } from "./location.ts";
import { createRunner } from "./runner.ts";
import { openStore } from "./store.ts";

// What every command owes on every database: it is whole or nothing, and racing or repeating it changes no more.

const now = Date.parse("2027-01-15T12:00:00Z");
const later = now + 60_000;
const seat = { name: "seat", amount: 1, monthly: false };
const answer = { status: 201, headers: {}, body: new Uint8Array([0, 255]) };
const effects = {
  charge: null,
  quotas: [],
  records: {
    reads: [{ collection: "n", id: "a", version: null }],
    writes: [{ collection: "n", id: "a", version: "v1", value: "1" }],
  },
};
const api = { name: "shop", plans: { free: { grant: 3 } } };
const customer = { ...newCustomer(api, { name: "A" }, now), id: "cus_A" };
const customerId = customer.id;
const lease = { customerId, operationId: "op_A", fence: 1 };
const stamp = () => ({ ledgerId: newId("led", now), now });

const claim = (changes) => ({
  ...{ customerId, api: "shop", route: "POST /x", requestId: "req_A", newOperationId: "op_A", now },
  ...{
    scope: { key: "k", hash: "h" },
    onceHash: "once",
    fingerprint: "f",
    leaseMs: 1000,
    ttlMs: 30_000,
    onLapse: "held",
  },
  ...{
    price: 1,
    terms: { plan: "free", unit: "credits", prepaid: true, allowance: 0, spendLimit: null, lowBalance: null },
    quotas: [{ ...seat, limit: 5 }],
    request: null,
    requestBody: null,
    job: null,
    dryRun: false,
  },
  ...changes,
});
const job = {
  answer,
  row: {
    ...{ id: "job_A", api: "shop", customerId, user: null, route: "POST /x", type: "t", status: "queued", attempts: 0 },
    ...{
      backoffMs: [10],
      estimateMs: 1,
      progress: { pct: 0, step: "queued" },
      error: null,
      attemptLog: [],
      result: null,
    },
    ...{ createdAt: now, runAt: now, startedAt: null, finishedAt: null, expiresAt: later },
  },
};
const jobIds = { customerId, jobId: "job_A", operationId: "op_A" };
const claimed = ["claim", claim()];
const queued = ["claim", claim({ job, onceHash: null })];
const started = ["startJob", { ...jobIds, node: "n", leaseMsByApi: { shop: 1000 }, now }];

/** Each command, after the commands that make it do something. */
const SCENES = {
  enrol: [
    [
      "enrol",
      { customer: { ...customer, id: "cus_B", ...stamp() }, apiKey: newApiKey({ id: "cus_B", api: "shop" }, now).row },
    ],
  ],
  ensureCustomer: [["ensureCustomer", { ...customer, id: "cus_B", externalId: "b", ...stamp() }]],
  claim: [claimed],
  "claim of a job": [queued],
  settle: [
    claimed,
    ["settle", { ...lease, ...stamp(), state: "completed", uncertain: false, answer, effects, log: null }],
  ],
  commitEffects: [["commitEffects", { customerId, effects, log: null, now }]],
  abandon: [claimed, ["abandon", { ...lease, ...stamp(), requestId: "req_A", scope: claim().scope }]],
  renew: [claimed, ["renew", { ...lease, leaseUntil: later }]],
  lapse: [claimed, ["lapse", { ...lease, now: later }]],
  reclaim: [
    ["claim", claim({ onceHash: null })],
    ["lapse", { ...lease, now: now + 1000 }],
    ["reclaim", { limit: 10, now: later }],
  ],
  startJob: [queued, started],
  settleJob: [queued, started, ["settleJob", { ...jobIds, fence: 2, ...stamp(), ending: { result: "1", effects } }]],
  "lapse of a job": [queued, started, ["lapse", { ...lease, now: later }]],
  cancelUnstartedJob: [queued, ["cancelUnstartedJob", { ...jobIds, now }]],
};

describe.each(DATABASES)("on %s", (database) => {
  async function open(steps = []) {
    const location = locate(await freshStore(database));
    const stores = await times(3, () => openStore(location));
    const connection = await connect(location, "write");
    onTestFinished(() => Promise.all([connection.close(), ...stores.map((store) => store.close())]));
    const apiKey = { ...newApiKey(customer, now, "secret").row, id: "key_A" };
    for (const [name, args] of [["enrol", { customer, apiKey }], ...steps])
      await stores[0].write[name](structuredClone(args));

    async function dump() {
      await connection.begin();
      const tables = {};
      for (const name of Object.values(connection.dialect.tables).map(getTableName)) {
        tables[name] = await connection.execute(`select * from "${name}" order by 1`, []);
      }
      await connection.commit();
      return tables;
    }
    return { stores, connection, dump };
  }

  test.each(Object.keys(SCENES))("%s fails whole at any statement, and racing it changes no more", async (scene) => {
    const steps = SCENES[scene];
    const [name, args] = steps.at(-1);
    const { connection, dump } = await open(steps.slice(0, -1));
    const before = await dump();

    let fuse = 0;
    const failing =
      (run) =>
      (...statement) => {
        if (fuse-- === 0) throw new Error("The disk is full");
        return run(...statement);
      };
    const { execute, executeEach, commit } = connection;
    const faults = {
      execute: failing(execute),
      executeEach: failing(executeEach),
      async write(writes) {
        for (const write of writes) await faults.executeEach(...write);
      },
      commit: (writes) => faults.write(writes).then(() => failing(commit)()),
    };
    const run = createRunner({ ...connection, ...faults }, "write");
    for (let statements = 0; ; statements++) {
      fuse = statements;
      const [reply] = await run([[name, structuredClone(args)]]);
      if (!reply.error) break;
      expect(reply.error).toBe("The disk is full");
      expect(await dump()).toEqual(before);
    }
    const once = await dump();
    expect(once).not.toEqual(before);

    const raced = await open(steps.slice(0, -1));
    await times(9, (i) => raced.stores[i % 3].write[name](structuredClone(args)));
    expect(await raced.dump()).toEqual(once);
  });

  const another = (i, changes) => claim({ requestId: `req_${i}`, newOperationId: `op_${i}`, ...changes });

  test.each([
    ["one key", () => ({ onceHash: null }), 1],
    ["one once value", (i) => ({ scope: { key: `${i}`, hash: `${i}` } }), 1],
    ["a balance of three", (i) => ({ scope: { key: `${i}`, hash: `${i}` }, onceHash: null }), 3],
    ["a quota of five", () => ({ scope: null, onceHash: null, price: 0 }), 5],
  ])("of thirty claims from three nodes on %s, no more are granted than may be", async (_, changes, granted) => {
    const { stores } = await open();
    const claims = await times(30, (i) => stores[i % 3].write.claim(another(i, changes(i))));
    expect(claims.filter(({ kind }) => kind === "granted")).toHaveLength(granted);
  });

  test("a node sees what another has done to rows that it has just written itself", async () => {
    const [first, second] = (await open([claimed])).stores;
    await second.write.abandon({ ...lease, ...stamp(), requestId: "req_A", scope: claim().scope });
    expect(await first.write.settle(SCENES.settle[1][1])).toBe("stale");
    await first.write.claim(another(1, { price: 3 }));
    expect(await first.read.getCustomer({ customerId })).toMatchObject({ balance: 3, reserved: 3 });
  });

  test("a command that fails takes no other in its batch with it", async () => {
    const [store] = (await open()).stores;
    const claims = [another(1, { scope: null, onceHash: null }), another(2, { customerId: "cus_missing" }), another(3)];
    const results = await Promise.allSettled(claims.map((args) => store.write.claim(args)));
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(await store.read.getCustomer({ customerId })).toMatchObject({ reserved: 2 });
  });

  test.each([
    ["that the database refuses", { fingerprint: null }],
    ["that cannot be sent", { fingerprint: Symbol("no text") }],
  ])("a write %s undoes those that travel with it", async (_, fault) => {
    const { stores, dump } = await open();
    const before = await dump();
    // The customer's reservation is written first, and then the operation.
    await expect(stores[0].write.claim(claim(fault))).rejects.toThrow();
    // Nor does anything stay of a command that reads nothing first.
    const sums = { minute: 0, node: "n", customerId, apiKeyId: "", admitted: 1, windowRefusals: 0, burstRefusals: 0 };
    const usage = [{ ...sums, pool: fault.fingerprint }];
    const traffic = [{ ...sums, api: "", route: "", outcome: "executed", status: 200, latencyBoundMs: 1 }];
    Object.assign(traffic[0], { calls: 1, durationMs: 1, price: 0, unlogged: 0 });
    const log = { requests: [], traffic, usage, replays: [], usedApiKeys: [], now };
    await expect(stores[0].write.appendLog(log)).rejects.toThrow();
    expect(await dump()).toEqual(before);
    expect(await stores[0].write.claim(claim())).toMatchObject({ kind: "granted" });
  });

  test("a store from a newer release is refused", async () => {
    const location = locate(await freshStore(database));
    await (await openStore(location)).close();
    const connection = await connect(location, "write");
    await connection.begin();
    await connection.execute("insert into oncegate_migrations (version) values (99)", []);
    await connection.commit();
    await connection.close();
    await expect(openStore(location)).rejects.toThrow(/written by a newer release/);
  });
});

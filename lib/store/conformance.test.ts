import { describe, expect, test } from "vitest";
import { connect } from "../../db/connection.ts";
import { sha256 as hash } from "../base/util/hash.ts";
import { DATABASES, freshStore } from "../testing/gate.ts";
import { times } from "../testing/http.ts";
import { CATALOG } from "./catalog.ts";
import { locate } from "./location.ts";
import { createRunner } from "./runner.ts";
import { openStore } from "./store.ts";
import { argsOf, THREADS, threeNodes } from "./testing/nodes.ts";
import { claim, claimed, customerId, lease, now } from "./testing/scenes/fixtures.ts";
import { SCENES } from "./testing/scenes/index.ts";
import { logBatch, sums } from "./testing/scenes/operating.ts";

// What every command owes on every database: it is whole or nothing, and racing or repeating it changes no more.

test("every write command has a scene; if one lacks it, add it to lib/store/testing/scenes", () => {
  const tested = Object.values(SCENES).map((steps) => steps.at(-1)[0]);
  // These alone change no row.
  expect(Object.keys(CATALOG.write).filter((name) => !tested.includes(name))).toEqual([
    "ping",
    "confirmBody",
    "compactFile",
    "emptyLog",
  ]);
});

/** A connection that fails at the statement after the first `statements`, its commit included. */
function failingAfter(statements, connection) {
  let left = statements;
  const failing =
    (run) =>
    (...statement) => {
      if (left-- === 0) throw new Error("The disk is full");
      return run(...statement);
    };
  const executeEach = failing(connection.executeEach);
  async function write(writes) {
    for (const statement of writes) await executeEach(...statement);
  }
  const commit = (writes) => write(writes).then(() => failing(connection.commit)());
  return { ...connection, execute: failing(connection.execute), executeEach, write, commit };
}

describe.each([...DATABASES, THREADS])("on %s", (database) => {
  const nodes = threeNodes(database);
  const { reset, dump } = nodes;

  test.each(Object.keys(SCENES))("%s fails whole at any statement, and racing it changes no more", async (scene) => {
    const { stores, connection } = nodes;
    const steps = SCENES[scene];
    const [name, given, { repeats, refusesRepeat } = {}] = steps.at(-1);
    await reset(steps.slice(0, -1));
    const args = await argsOf(given, stores[0]);
    const runAlone = async (on) => (await createRunner(on, "write")([[name, structuredClone(args)]]))[0];
    const before = await dump();

    // No fault can be put inside a thread. There the test is that the command does what it does on this one.
    let reply = database === THREADS ? await runAlone(connection) : undefined;
    for (let statements = 0; !reply || reply.error; statements++) {
      if (reply) expect([reply.error, await dump()]).toEqual(["The disk is full", before]);
      reply = await runAlone(failingAfter(statements, connection));
    }
    if (repeats) for (let i = 1; i < 9; i++) await runAlone(connection);
    const after = await dump();
    expect(after).not.toEqual(before);

    await reset(steps.slice(0, -1));
    const race = (i) => stores[i % 3].write[name](structuredClone(args));
    const results = await times(9, (i) => (refusesRepeat ? race(i).catch(() => "refused") : race(i)));
    expect(await dump()).toEqual(after);
    expect(results.map((result) => structuredClone(result))).toContainEqual(structuredClone(reply.value));
  });

  const another = (i, changes) => claim({ requestId: `req_${i}`, newOperationId: `op_${i}`, ...changes });

  test.each([
    ["one key", () => ({ onceHash: null }), 1],
    ["one once value", (i) => ({ scope: { key: `${i}`, hash: hash(`${i}`) } }), 1],
    ["a balance of three", (i) => ({ scope: { key: `${i}`, hash: hash(`${i}`) }, onceHash: null }), 3],
    ["a concurrency of two", () => ({ scope: null, onceHash: null, price: 0, concurrency: 2 }), 2],
    ["a quota of five", () => ({ scope: null, onceHash: null, price: 0 }), 5],
  ])("of thirty claims from three nodes on %s, no more are granted than may be", async (_, changes, granted) => {
    const { stores } = nodes;
    await reset();
    const claims = await times(30, (i) => stores[i % 3].write.claim(another(i, changes(i))));
    expect(claims.filter(({ kind }) => kind === "granted")).toHaveLength(granted);
  });

  test("a node sees what another has done to rows that it has just written itself", async () => {
    const [first, second] = nodes.stores;
    await reset([claimed]);
    await second.write.abandon({ ...lease, now, requestId: "req_A", scope: claim().scope });
    expect(await first.write.settle(SCENES.settle[1][1])).toBe("stale");
    await first.write.claim(another(1, { price: 3 }));
    expect(await first.read.getCustomer({ customerId })).toMatchObject({ balance: 3, reserved: 3 });
  });

  test("a command that fails takes no other in its batch with it", async () => {
    const [store] = nodes.stores;
    await reset();
    const claims = [another(1, { scope: null, onceHash: null }), another(2, { customerId: "cus_missing" }), another(3)];
    const results = await Promise.allSettled(claims.map((args) => store.write.claim(args)));
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(await store.read.getCustomer({ customerId })).toMatchObject({ reserved: 2 });
  });

  test.each([
    ["that the database refuses", { fingerprint: null }],
    ["that cannot be sent", { fingerprint: Symbol("no text") }],
  ])("a write %s undoes those that travel with it", async (_, fault) => {
    const { stores } = nodes;
    await reset();
    const before = await dump();
    // The customer's reservation is written first, and then the operation.
    await expect(stores[0].write.claim(claim(fault))).rejects.toMatchObject({ lasting: true });
    // Nor does anything stay of a command that reads nothing first.
    const log = logBatch({ traffic: sums.traffic, usage: [{ ...sums.usage[0], pool: fault.fingerprint }] });
    await expect(stores[0].write.appendLog(log)).rejects.toThrow();
    expect(await dump()).toEqual(before);
    expect(await stores[0].write.claim(claim())).toMatchObject({ kind: "granted" });
  });
});

test.each(DATABASES)("on %s a store from a newer release is refused", async (database) => {
  const location = locate(await freshStore(database));
  await (await openStore(location)).close();
  const connection = await connect(location, "write");
  await connection.begin();
  await connection.execute("insert into oncegate_migrations (version) values (99)", []);
  await connection.commit();
  await connection.close();
  await expect(openStore(location)).rejects.toThrow(/written by a newer release/);
});

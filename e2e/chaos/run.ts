import { audit } from "./audit.ts";
import { startWitness } from "./backend.ts";
import { createClients } from "./clients.ts";
import { injectFaults, KILLS } from "./faults.ts";
import { awaitRecovery, findLeaks, readBooks, resolveHeld } from "./operator.ts";
import { makePayments } from "./payments.ts";
import { startSystem } from "./system.ts";
import { CUSTOMERS, configFor, creditsOf, planOperation } from "./workload.ts";

const OPERATIONS_PER_KILL = 500;

/**
 * Runs clients and faults until there have been `seconds`, `operations` and `kills`, and audits the outcome. Returns
 * `counts` of what happened, and `checks`, each with its violations; or what `interrupted` gives first.
 */
export async function runChaos(options) {
  const cleanups = [];
  try {
    const defer = (...steps) => cleanups.unshift(...steps);
    return await Promise.race([run(options, defer), options.interrupted ?? new Promise(() => {})]);
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

async function run({ database, seed, seconds = 0, operations: wanted = 0, kills = 0, onProgress }, defer) {
  const counts = { Operations: 0, Requests: 0, [KILLS]: 0 };
  const count = (name, by = 1) => {
    counts[name] = (counts[name] ?? 0) + by;
  };
  const operations = [];
  const witness = await startWitness(operations, count);
  defer(witness.close);
  const system = await startSystem(database, configFor(witness.url), defer);
  const [node] = system.nodes;
  const customers = [];
  while (customers.length < CUSTOMERS) customers.push(await node.customer({ credits: creditsOf(customers.length) }));
  const clients = createClients(system, customers, count);
  const progress = setInterval(() => onProgress?.(`${counts.Operations} operations, ${counts[KILLS]} kills`), 15_000);
  defer(clients.close, () => clearInterval(progress));

  const endsAt = performance.now() + seconds * 1000;
  const isOver = () => performance.now() >= endsAt && operations.length >= wanted && counts[KILLS] >= kills;
  let faulting = true;
  function* traffic() {
    while (faulting) {
      count("Operations");
      operations.push(planOperation(seed, operations.length));
      yield operations.at(-1);
    }
  }
  const pursued = clients.pursueAll(traffic());
  const paying = makePayments(system, customers, { seed, count, goesOn: () => faulting });
  const operationsPerKill = kills > 0 ? wanted / kills : OPERATIONS_PER_KILL;
  await injectFaults(system, { seed, operationsPerKill, operations, isOver, count }).finally(() => {
    faulting = false;
  });
  await pursued;
  const payments = await paying;
  witness.calm();

  // What follows comes from processes that remember nothing.
  for (const each of system.nodes) await system.kill(each);
  count("Held keys that recover settled", await awaitRecovery(node));
  await clients.pursueAll(operations.filter(({ kind }) => !kind.keyless && !kind.sdk).values());
  const world = { ops: node.ops, customers, operations, witness, clients, payments };
  const held = operations.filter(({ last }) => last === "outcome_unknown");
  const leaks = await findLeaks(world, held);
  await resolveHeld(world);
  await clients.pursueAll(held.values());
  leaks.push(...(await findLeaks(world, [])));

  count("Operations held, and resolved from the backend's record", held.length);
  return { counts, checks: audit({ ...world, leaks }, await readBooks(world)) };
}

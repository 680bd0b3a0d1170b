import { setTimeout as sleep } from "node:timers/promises";
import { createRandom } from "./random.ts";
import { until } from "./system.ts";
import { LEASE_MS } from "./workload.ts";

export const KILLS = "Nodes killed with SIGKILL";
/** After one round of the other faults, one of them follows this many kills. */
const KILLS_PER_OTHER_FAULT = 5;

async function freeze(pause, resume, ms) {
  pause();
  await sleep(ms);
  resume();
}

/** Each ends with what it broke put right, or about to be. */
function otherFaults({ postgres, redis, proxy }, anyNode) {
  function pauseNode() {
    const node = anyNode();
    // Longer than the database lets a paused node keep its locks, so that the other gets to take its work over.
    const ms = postgres ? 4.5 * LEASE_MS : 1.5 * LEASE_MS;
    return freeze(
      () => node.signal("SIGSTOP"),
      () => node.signal("SIGCONT"),
      ms,
    );
  }
  const ofNodes = [["Nodes paused past their leases", pauseNode]];
  if (!postgres) return ofNodes;

  const loseAcknowledgement = () => Promise.race([proxy.loseAcknowledgement("POST /"), sleep(2000)]);
  return [
    ...ofNodes,
    ["Commits whose acknowledgement was lost", loseAcknowledgement],
    ["Redis restarts", redis.restart],
    ["PostgreSQL restarts", postgres.restart],
    ["Redis pauses", () => freeze(redis.pause, redis.resume, 500)],
    // When one of its background processes dies, PostgreSQL ends the rest and recovers from its log.
    ["PostgreSQL crashes", () => sleep(200, process.kill(postgres.pids()[1], "SIGKILL"))],
  ];
}

/**
 * Injects faults, one at a time, until `isOver`. A kill is due whenever the clients have begun another
 * `operationsPerKill`, and lands a random moment later, while calls are under way.
 */
export async function injectFaults(system, { seed, operationsPerKill, operations, isOver, count }) {
  const random = createRandom(seed, -1);
  const anyNode = () => system.nodes[random.below(system.nodes.length)];
  const others = otherFaults(system, anyNode);
  const untilBusy = async (begun) => {
    const target = Math.max(begun, operations.length + 30);
    await until(() => operations.length >= target || isOver());
    await sleep(random.below(50));
  };

  for (let kills = 1, turn = 0; !isOver(); kills++) {
    await untilBusy(kills * operationsPerKill);
    await system.kill(anyNode());
    count(KILLS);
    if (turn >= others.length && kills % KILLS_PER_OTHER_FAULT !== 0) continue;

    const [name, inject] = others[turn++ % others.length];
    await untilBusy(0);
    await inject();
    count(name);
    await system.untilHealthy();
  }
}

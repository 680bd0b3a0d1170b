import { Problem } from "../base/contracts/problem.ts";
import type { NodeParts } from "./runtime.ts";

export const nodeIsStopping = () =>
  new Problem("unavailable", "This node is stopping, and nothing ran. Retry shortly.");

/** For a wait that comes before a call's claim: a node that stops refuses the call, rather than wait with it. */
export function unlessStopping<Value>(runtime: NodeParts, wait: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const refuse = () => reject(nodeIsStopping());
    if (runtime.stopping) refuse();
    else runtime.onStop.add(refuse);
    wait.then(resolve, reject).finally(() => runtime.onStop.delete(refuse));
  });
}

import type { Service } from "../base/loop.ts";
import { SECOND } from "../base/util/time.ts";
import { recountAttention } from "../runtime/recount.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Two services, so that a count that waits behind a slow report does not hold up what this node has observed. */
export const attentionServices = (runtime: Runtime): Service[] => [
  { name: "attention", everyMs: SECOND, run: () => runtime.attention.flush() },
  { name: "attention counts", everyMs: 10 * SECOND, run: () => recountAttention(runtime) },
];

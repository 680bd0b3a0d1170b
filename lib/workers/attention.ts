import type { Service } from "../base/loop.ts";
import { SECOND } from "../base/util/time.ts";
import type { Runtime } from "../runtime/runtime.ts";

export const attentionServices = ({ attention }: Runtime): Service[] => [
  { name: "attention", everyMs: SECOND, run: () => attention.flush() },
];

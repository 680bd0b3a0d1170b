import type { Runtime } from "./runtime.ts";

/** Next.js bundles its pages apart from the server, so the two can share the runtime only through `globalThis`. */
const shared = globalThis as { oncegateRuntime?: Runtime };

export const currentRuntime = () => shared.oncegateRuntime;

export function setCurrentRuntime(runtime: Runtime): void {
  shared.oncegateRuntime = runtime;
}

import { currentRuntime } from "@/lib/runtime/current.ts";
import type { Runtime } from "@/lib/runtime/runtime.ts";

/** The production server's runtime, or under plain Next.js that of the gateway which serves `/api`. */
export async function runningRuntime(): Promise<Runtime> {
  // Imported only if need be: it loads SQLite, which an installed package's pages cannot reach.
  if (!currentRuntime()) await (await import("@/app/gateway.ts")).gateway().start();
  const runtime = currentRuntime();
  if (!runtime) throw new Error("The gateway has started, but has not shared its runtime");
  return runtime;
}

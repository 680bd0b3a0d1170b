import { type ReferenceSource, shared } from "@/lib/reference/shared.ts";

/** The production server's references, or under plain Next.js those of the gateway which serves `/api`. */
export async function referenceSource(): Promise<ReferenceSource> {
  // Imported only if need be: it loads SQLite, which an installed package's pages cannot reach.
  if (!shared.oncegateReferences) await (await import("@/app/gateway.ts")).gateway().start();
  if (!shared.oncegateReferences) throw new Error("The gateway has started, but has not shared its references");
  return shared.oncegateReferences;
}

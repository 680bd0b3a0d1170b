import type { References } from "./references.ts";

/** What the reference pages ask of the running gateway. It all comes as plain data, so it can cross threads. */
export type ReferenceSource = Pick<References, "list" | "describe">;

/** Next.js bundles its pages apart from the server, so the two can meet only through `globalThis`. */
export const shared = globalThis as { oncegateReferences?: ReferenceSource };

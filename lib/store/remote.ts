import type { Queries } from "../../db/session.ts";
import type { CATALOG } from "./catalog.ts";

/** A lane's commands as the request thread calls them. */
export type Remote<Commands> = {
  [Name in keyof Commands]: Commands[Name] extends (q: Queries, ...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export type Writes = Remote<(typeof CATALOG)["write"]>;

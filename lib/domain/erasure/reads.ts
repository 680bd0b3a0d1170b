import { erasureOf } from "../../../db/queries/erasure.ts";
import type { Queries } from "../../../db/session.ts";

export { dueErasure } from "../../../db/queries/erasure.ts";

/** For a customer whose erasure has begun: whether all that has been found of it is gone, from the files too. */
export const isErased = async (q: Queries, { id }: { id: string }) => !(await erasureOf(q, id))?.removed;

import { KIB } from "../base/util/units.ts";
import type { Effects } from "../domain/operations/transitions.ts";
import type { CATALOG } from "./catalog.ts";
import type { Group, Hints } from "./protocol.ts";

type Writes = (typeof CATALOG)["write"];

/** A command that carries more stays out of the batches that small calls share. */
const MAX_SHARED_BYTES = 128 * KIB;

function recordBytes(effects: Effects | null): number {
  return effects?.records?.writes.reduce((sum, { value }) => sum + (value?.length ?? 0), 0) ?? 0;
}

/** About how many bytes a write carries, for those whose size a customer decides. */
export const SIZES: { [Name in keyof Writes]?: (args: Parameters<Writes[Name]>[1]) => number } = {
  claim: ({ requestBody }) => requestBody?.length ?? 0,
  settle: ({ answer, effects }) => (answer?.body?.length ?? 0) + recordBytes(effects),
  commitEffects: ({ effects }) => recordBytes(effects),
  settleJob: ({ ending }) =>
    typeof ending === "object" && "result" in ending ? ending.result.length + recordBytes(ending.effects) : 0,
};

/** A write that names no customer goes alone, since it takes its locks in an order of its own. */
export const groupOfWrite = ({ customerId }: Hints, bytes: number): Group =>
  !customerId ? "alone" : bytes > MAX_SHARED_BYTES ? "large" : "shared";

import { sumOf } from "../base/util/group.ts";
import { KIB } from "../base/util/units.ts";
import { isCompletion } from "../domain/jobs/endings.ts";
import type { Effects } from "../domain/operations/transitions.ts";
import type { CATALOG } from "./catalog.ts";
import type { Group, Hints } from "./protocol.ts";

type Writes = (typeof CATALOG)["write"];

/** A command that carries more stays out of the batches that small calls share. */
const MAX_SHARED_BYTES = 128 * KIB;

/** A command has its effects among its arguments, in a job's `ending`, or in what `recover` said. */
function recordBytes(args: object | string): number {
  const { effects, ending, said } = args as { effects?: Effects | null; ending?: object | string; said?: object };
  if (effects?.records) return sumOf(effects.records.writes, ({ value }) => value?.length ?? 0);
  const inner = said ?? ending;
  return inner ? recordBytes(inner) : 0;
}

/** About how many bytes a write carries, for those whose size a customer decides. */
export const SIZES: { [Name in keyof Writes]?: (args: Parameters<Writes[Name]>[1]) => number } = {
  claim: ({ requestBody }) => requestBody?.length ?? 0,
  settle: (args) => (args.answer?.body?.length ?? 0) + recordBytes(args),
  commitEffects: recordBytes,
  settleAsk: recordBytes,
  settleJob: (args) => (isCompletion(args.ending) ? args.ending.result.length : 0) + recordBytes(args),
  putBodyPart: ({ bytes }) => bytes.length,
  withLargeBody: ({ args }) => recordBytes(args),
};

/** A write that names no customer goes alone, since it takes its locks in an order of its own. */
export const groupOfWrite = ({ customerId }: Hints, bytes: number): Group =>
  !customerId ? "alone" : bytes > MAX_SHARED_BYTES ? "large" : "shared";

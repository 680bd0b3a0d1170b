import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Service } from "../base/loop.ts";
import { SECOND } from "../base/util/time.ts";
import { MIB } from "../base/util/units.ts";
import type { Shares } from "../runtime/shares/shares.ts";

const WORTH_COLLECTING_BYTES = 16 * MIB;
/** A file's bytes are freed only by the collection after the one that frees the file. */
const COLLECTIONS = 2;

/**
 * Collects garbage once calls have stopped, while the pause holds up nobody. V8 goes by the size of its heap, which
 * bodies are no part of, and so may keep the last ones for as long as the node is idle.
 */
export function givingBackMemory(shares: Pick<Shares, "entered" | "inFlight" | "node">): Service {
  let entered = 0;
  let left = 0;
  return {
    name: "memory",
    everyMs: 5 * SECOND,
    async run() {
      // A job is no call, but holds its bodies as one does.
      const { request_memory, answer_memory } = shares.node.held;
      if (shares.inFlight + request_memory + answer_memory > 0 || shares.entered !== entered) {
        entered = shares.entered;
        left = COLLECTIONS;
      } else if (left > 0 && getHeapStatistics().external_memory > WORTH_COLLECTING_BYTES) {
        left--;
        setFlagsFromString("--expose-gc");
        runInNewContext("gc")();
      }
      return false;
    },
  };
}

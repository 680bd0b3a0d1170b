import { z } from "zod";
import { timestamp } from "../../base/fields.ts";
import { MINUTE, SECOND } from "../../base/util/time.ts";
import { continueErasure } from "../../runtime/erase.ts";
import { defineCall } from "../call.ts";
import { catchUpLog } from "../scan.ts";

/** Within what a proxy waits for an answer. */
const PATIENCE_MS = 20 * SECOND;
/** Time for a call that was let in before the customer was disabled to send its body and start its work. */
const LATE_START_MS = 3 * MINUTE;

export const erasureCalls = [
  defineCall("POST /customers/:id/erase", {
    role: "admin",
    summary: "Remove, for good, all that names or came from a disabled customer. Its IDs and amounts stay",
    action: "customer.erase",
    output: z.object({
      id: z.string(),
      erased_at: timestamp,
      finished: z.boolean().describe("If false, the rest is being erased in the background. Ask again to see."),
    }),
    async handler({ runtime, params: { id }, now, commit }) {
      await catchUpLog(runtime);
      // Calls that are under way may still write log rows or records, so all tables are gone through again after them.
      const lastRoundAt = now + LATE_START_MS + runtime.config.longestWorkMs;
      const erased = await commit("eraseCustomer", { id, lastRoundAt, now });
      // The erasure is committed, so after a failure here the background work finishes it.
      await continueErasure(runtime, id, PATIENCE_MS).catch(() => {});
      return { ...erased, finished: await runtime.store.read.isErased({ id }) };
    },
  }),
];

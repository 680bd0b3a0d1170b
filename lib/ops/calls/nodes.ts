import { z } from "zod";
import { timestamp } from "../../base/fields.ts";
import { iso } from "../../base/util/time.ts";
import { beat, HEARTBEAT_MS } from "../../runtime/heartbeat.ts";
import { defineCall } from "../call.ts";
import { listInput, pageOf, paginateAll } from "../list.ts";

const nodeSchema = z.object({
  name: z.string().describe("Its host and process."),
  config: z.string().nullable().describe("A digest of its config's files. Null if it has none, as when embedded."),
  config_loaded_at: timestamp,
  config_refused: z.boolean().describe("It has refused a later config."),
  started_at: timestamp,
  seen_at: timestamp,
});

export const nodeCalls = [
  defineCall("GET /nodes", {
    role: "viewer",
    summary: "List the nodes that are running, and the config that each has in force",
    input: listInput({}),
    output: pageOf(nodeSchema),
    async handler(context) {
      const { runtime, now } = context;
      // So that this node's own row is current. If the store takes no writes, the rows from before are still of use.
      await Promise.allSettled([beat(runtime), runtime.attention.flush()]);
      const nodes = await runtime.store.read.listNodes({ since: now - 3 * HEARTBEAT_MS });
      const refusal = (await runtime.store.read.readAttention()).items.find(({ type }) => type === "config.refused");
      const documents = nodes.map((node) => ({
        name: node.name,
        config: node.configDigest,
        config_loaded_at: iso(node.configLoadedAt),
        config_refused: refusal?.nodes[node.name] !== undefined,
        started_at: iso(node.startedAt),
        seen_at: iso(node.seenAt),
      }));
      return paginateAll(context, documents);
    },
  }),
];

import { z } from "zod";
import { TARGET_STATES } from "../../../db/tables/targets.ts";
import { text, timestamp } from "../../base/fields.ts";
import { iso } from "../../base/util/time.ts";
import { defineCall } from "../call.ts";

const state = z.enum(TARGET_STATES);

const targetSchema = z.object({
  api: z.string(),
  url: z.string(),
  health: z.string().nullable().describe("The path that is probed. Null for the default probe."),
  state: state.describe("The worst that any node sees. A target that is `failing` still gets calls."),
  reason: z.string().nullable(),
  nodes: z.array(z.string()).describe("The nodes that see it down or failing."),
  history: z
    .array(z.object({ state, reason: z.string().nullable(), node: z.string(), at: timestamp }))
    .describe("Its latest changes, newest first."),
});

export const upstreamCalls = [
  defineCall("GET /upstreams", {
    role: "viewer",
    summary: "List the upstreams' targets, with their states and histories",
    input: z.strictObject({ api: text.optional() }),
    output: z.object({ data: z.array(targetSchema) }),
    async handler({ runtime: { config, store }, input }) {
      const { items } = await store.read.readAttention();
      const targets = config.apis
        .filter(({ name }) => name === (input.api ?? name))
        .flatMap(({ name: api, backend, upstream }) =>
          (backend?.targets ?? []).map(({ url }) => ({ api, url, health: upstream?.health ?? null })),
        );

      async function describe(target: (typeof targets)[number]): Promise<z.output<typeof targetSchema>> {
        const { api, url } = target;
        const itemOf = (type: string) =>
          items.find((item) => item.type === type && item.api === api && item.subject === url);
        const [down, failing] = [itemOf("upstream.down"), itemOf("upstream.failing")];
        const item = down ?? failing;
        const changes = await store.lookup.changesOfTarget({ api, url });
        return {
          ...target,
          state: down ? "down" : failing ? "failing" : "up",
          reason: item?.detail ?? null,
          nodes: Object.keys(item?.nodes ?? {}),
          history: changes.map(({ state, reason, node, at }) => ({ state, reason, node, at: iso(at) })),
        };
      }
      return { data: await Promise.all(targets.map(describe)) };
    },
  }),
];

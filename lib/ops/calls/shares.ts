import { z } from "zod";
import { text } from "../../base/fields.ts";
import { sumOf } from "../../base/util/group.ts";
import { PUBLIC, RESOURCE_NAMES, RESOURCES, type Resource, UNKNOWN } from "../../runtime/shares/resources.ts";
import { Share } from "../../runtime/shares/share.ts";
import { nothingUsed } from "../../runtime/shares/usage.ts";
import { defineCall } from "../call.ts";

const MAX_OWNERS = 50;

const amounts = z.object({
  calls: z.int(),
  request_memory: z.int().describe("Bytes."),
  answer_memory: z.int().describe("Bytes."),
});

const ownerSchema = z.object({
  api: z.string(),
  owner: z
    .enum(["customer", UNKNOWN, PUBLIC])
    .describe("Callers not yet known, and those of public routes, count as one."),
  customer_id: z.string().nullable(),
  held: amounts,
  limit: amounts.describe("The most that it may hold while the others hold what they do."),
  queued_bytes: z.int().describe("What its unfinished jobs take in the store, of `max_queued_bytes`."),
  waiting: z.int().describe("Calls that are waiting for memory."),
  refused: z.int().describe("Calls refused at a full share, within the last hour."),
  thread_ms: z.int().describe("Time spent on its bodies and large answers, within the last hour."),
});

const each = (value: (resource: Resource) => number) =>
  Object.fromEntries(RESOURCE_NAMES.map((name) => [name, Math.max(0, Math.floor(value(name)))])) as z.output<
    typeof amounts
  >;

export const shareCalls = [
  defineCall("GET /shares", {
    role: "viewer",
    summary: "Who holds how much of the node that answers",
    input: z.strictObject({ api: text.optional(), customer: text.optional() }),
    output: z.object({
      node: z.string(),
      capacity: amounts,
      held: amounts,
      max_queued_bytes: z.int(),
      owners: z.array(ownerSchema).describe(`The ${MAX_OWNERS} that were refused most, or else hold most.`),
    }),
    async handler({ runtime: { shares, node, config, store }, input }) {
      const owners = config.apis.flatMap(({ name: api }) => {
        if (input.api !== undefined && input.api !== api) return [];
        const ofApi = shares.node.child(api);
        const recent = new Map(
          [...shares.usage.byOwner.values()].filter((it) => it.api === api).map((it) => [it.owner ?? "", it]),
        );
        const names = [...new Set([...ofApi.children.keys(), ...recent.keys()])];
        return names
          .filter((name) => (input.customer ?? name) === name)
          .map((name) => {
            const share = ofApi.children.get(name) ?? new Share(name, ofApi);
            const { refused, threadMs } = recent.get(name) ?? nothingUsed(api, name);
            const owner = name === UNKNOWN || name === PUBLIC ? name : "customer";
            return {
              api,
              owner,
              customer_id: owner === "customer" ? name : null,
              held: each((resource) => share.held[resource]),
              limit: each((resource) => Math.max(share.limit(resource), RESOURCES[resource].floor)),
              waiting: share.waiting,
              refused: sumOf(Object.values(refused), Number),
              thread_ms: Math.round(sumOf(Object.values(threadMs), Number)),
            } satisfies Omit<z.output<typeof ownerSchema>, "queued_bytes">;
          });
      });
      const part = ({ held }: (typeof owners)[number]) =>
        sumOf(RESOURCE_NAMES, (name) => held[name] / RESOURCES[name].capacity);
      owners.sort((a, b) => b.refused - a.refused || part(b) - part(a) || b.thread_ms - a.thread_ms);
      const shown = owners.slice(0, MAX_OWNERS);
      const queued = await store.lookup.queuedBytesOf({ ids: shown.flatMap(({ customer_id }) => customer_id ?? []) });
      return {
        node,
        capacity: each((resource) => RESOURCES[resource].capacity),
        held: each((resource) => shares.node.held[resource]),
        max_queued_bytes: config.jobs.maxQueued,
        owners: shown.map((it) => ({
          ...it,
          queued_bytes: queued.find(({ id }) => id === it.customer_id)?.bytes ?? 0,
        })),
      };
    },
  }),
];

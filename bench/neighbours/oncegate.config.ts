import { setTimeout as sleep } from "node:timers/promises";
import type { Context, OncegateConfig, RouteConfig } from "../../lib/index.ts";
import { LARGE_RESULT, SLOW_MS } from "./sizes.mjs";

let runs = 0;

async function handler({ params, body }: Context) {
  if (params.how === "slow") await sleep(SLOW_MS);
  runs++;
  // The body is used at the end, so that it is held all along, as a real handler's would be.
  return { body: params.how === "large" ? LARGE_RESULT : { kind: typeof body } };
}

const job = (type: string, more: RouteConfig = {}): RouteConfig => ({ job: { type }, retrySafe: true, ...more });

/** Every limit is the default, so a plan has no rate limit that would protect the neighbour. */
export const configFor = (upstream: string): OncegateConfig => ({
  apis: [
    {
      name: "shop",
      mount: "/",
      upstream,
      portal: true,
      builtins: { webhooks: "/webhooks" },
      routes: {
        "POST /forwarded/:how": { price: 1 },
        "POST /priced/:how": { price: ({ body }) => (Array.isArray(body) && body.length === 0 ? 2 : 1) },
        "POST /handler/:how": { price: 1, handler },
        "POST /compared/:how": { price: 1, fingerprint: (body) => body },
        "POST /metered/:how": { meter: { read: "openai", rates: { input: 1, output: 0 } } },
        "POST /free/:how": {},
        "GET /handler/runs": { public: true, handler: () => ({ body: runs }) },
        "POST /public": { public: true },
        "POST /jobs/small": job("small"),
        "POST /jobs/large": job("large"),
        "POST /jobs/hang": job("hang"),
        "POST /jobs/refused": job("refused", { price: 1 }),
        "POST /records": {
          handler({ body, records, operationId }) {
            records.put("documents", operationId, body);
            return { status: 201 };
          },
        },
        "POST /records/count": {
          async handler({ records, operationId }) {
            records.put("counts", operationId, ((await records.get<number>("counts", operationId)) ?? 0) + 1);
            return {};
          },
        },
        "GET /records": {
          handler: async ({ records }) => ({ body: await records.list("documents", { where: { kind: "none" } }) }),
        },
      },
    },
    { name: "stuck", upstream },
    { name: "guarded", upstream, authenticate: `${upstream}/hang` },
  ],
  webhooks: { allowHosts: ["127.0.0.1"] },
});

export default configFor(process.env.UPSTREAM_URL ?? "");

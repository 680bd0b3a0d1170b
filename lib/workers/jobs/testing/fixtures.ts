import { expect, vi } from "vitest";
import { startGate } from "../../../testing/gate.ts";

export const until = (condition) => vi.waitUntil(condition, { timeout: 10_000, interval: 5 });

export const failing = () => {
  throw new Error("The disk is on fire");
};

/** A handler whose runs end when the test says so: `runs[0].finish(result)`. */
export function manualHandler() {
  const runs = [];
  const handler = (ctx) => new Promise((finish, fail) => runs.push({ ctx, finish, fail }));
  return { handler, runs, started: (count) => until(() => runs.length >= count) };
}

/** One API with one job route, `POST /v1/reports`, that costs 35 of a customer's 100 credits. */
function jobConfig({ route, job, api, top } = {}) {
  const report = { price: 35, retrySafe: true, job: { type: "report", ...job }, ...route };
  if (!api?.upstream) report.handler ??= () => ({ body: { ok: true } });
  const plans = { default: { grant: 100, quotas: { parcel: 10 } } };
  const routes = { "POST /v1/reports": report, ...api?.routes };
  return { apis: [{ name: "shop", mount: "/", plans, ...api, routes }], ...top };
}

/** A gateway on `jobConfig(options)`, with one customer. */
export async function startJobs(database, options) {
  const config = jobConfig(options);
  const gate = await startGate(config, { database });
  const customer = await gate.customer();
  return {
    gate,
    customer,
    clock: gate.clock,
    ops: gate.ops,
    /** Another node on the same store. */
    node: (changes) => startGate(changes ? jobConfig(changes) : config, gate.shared),
    /** Returns the job's ID. */
    async submit(request, from = customer) {
      const { status, json } = await from.call("POST /v1/reports", { body: {}, ...request });
      expect(status).toBe(202);
      return json.job_id;
    },
    poll: async (id) => (await customer.call(`GET /v1/jobs/${id}`)).json,
    /** Moves the clock, then runs the background work that is due to its end. */
    async work(after = 0, node = gate) {
      gate.clock.advance(after);
      await node.tick();
      await node.idle();
    },
  };
}

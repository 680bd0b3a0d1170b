import type { Service } from "../base/loop.ts";
import type { Turn } from "../base/util/turns.ts";
import { askTimes, carryOut } from "../gateway/recover/ask.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { workers } from "./workers.ts";

/** Each route has its own, so that a `recover` which hangs keeps no other route's keys waiting. */
const ASKS_PER_ROUTE = 8;

/** Asks the routes' `recover` about their held keys. */
export function recoveryWorker(runtime: Runtime): Service {
  const { store, node } = runtime;
  const routes = () =>
    runtime.config.apis.flatMap(({ name: api, routes }) =>
      routes.filter(({ recover }) => recover).map(({ name: route, timeoutMs }) => ({ api, route, timeoutMs })),
    );

  async function due({ busy, now, except = [] }: Turn) {
    const found = routes().map(async ({ api, route, timeoutMs }) => {
      const owner = `${api} ${route}`;
      const free = ASKS_PER_ROUTE - (busy[owner] ?? 0);
      const keys = free > 0 ? await store.read.keysToAskAbout({ api, route, now, limit: free + except.length }) : [];
      const wanted = keys.filter(({ operationId }) => !except.includes(operationId)).slice(0, free);
      return wanted.map((ids) => ({ owner, item: { ...ids, ...askTimes(timeoutMs) } }));
    });
    return (await Promise.all(found)).flat();
  }

  return workers(runtime, {
    name: "recovery",
    concurrency: () => routes().length * ASKS_PER_ROUTE,
    due,
    idOf: ({ operationId }) => operationId,
    async start(key, now) {
      const ask = await store.write.beginAsk({ ...key, early: false, node, now });
      return ask.kind === "asking" ? ask : null;
    },
    perform: async (ask, attempt) => void (await carryOut(runtime, ask, attempt)),
  });
}

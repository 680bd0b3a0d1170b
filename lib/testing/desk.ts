import { startGate } from "./gate.ts";
import { sendJson, startBackend } from "./http.ts";

export const idOf = (answer) => answer.headers["x-request-id"];

/**
 * A shop for support to look into, and one customer of it. Its backend does as a body's `act` says: `drop` the
 * connection, `wait` until `release()`, or answer with that status. Otherwise it echoes the body with a 201.
 */
export async function startDesk(database, api = {}, config = {}) {
  const waiting = [];
  const backend = await startBackend((request, response) => {
    const sent = /json/.test(request.headers["content-type"]) ? JSON.parse(request.body) : {};
    if (sent.act === "drop") request.socket.destroy();
    else if (sent.act === "wait") waiting.push(() => sendJson(response, 201, { late: true }));
    else sendJson(response, sent.act ?? 201, sent);
  });
  const shop = {
    name: "shop",
    mount: "/",
    upstream: backend.url,
    plans: { free: { pools: { standard: { limit: 5000 }, scarce: { limit: 3, burst: 2 } }, quotas: { seat: 1 } } },
    routes: {
      "POST /orders": { price: 2 },
      "POST /slow": { price: 2, timeout: "1s" },
      "POST /safe": { price: 2, retrySafe: true },
      "POST /seats": { quota: { seat: 1 } },
      "POST /scarce": { pool: "scarce" },
      "POST /publish": { price: 5, once: ({ body }) => body.product },
      "POST /reports": { price: 7, job: { type: "report", backoff: [] } },
      "GET /orders": {},
    },
    ...api,
  };
  const gate = await startGate({ apis: [shop], ...config }, { database });
  const customer = await gate.customer({ name: "Acme", balance: 10_000 });
  const get = async (path) => (await gate.ops(`GET ${path}`)).json;
  return {
    ...gate,
    backend,
    acme: customer,
    get,
    waiting,
    release: () => waiting.splice(0).map((answer) => answer()),
    order: (key, body = {}) => customer.call("POST /orders", { key, body }),
    /** The ops API's account of the request that got `answer`. */
    lookUp: (answer) => get(`/requests/${idOf(answer)}`),
    ids: async (path) => (await get(path)).data.map(({ id }) => id),
  };
}

import { startGate } from "../../../testing/gate.ts";
import { startBackend } from "../../../testing/http.ts";

/**
 * A gateway for billing's tests. `POST /buy` succeeds at the body's `price`. `POST /hold` leaves its key held and that
 * price reserved for good, because its backend drops the connection.
 */
export async function startBilling(api, options, config = {}) {
  const backend = await startBackend((request) => request.socket.destroy());
  const price = ({ body }) => body.price;
  const routes = {
    "POST /buy": { price, handler: ({ body }) => ({ body: {}, charge: body.charge }) },
    "POST /hold": { price, once: ({ body }) => body.name },
  };
  const shop = { name: "shop", mount: "/", upstream: backend.url, ...api, routes: { ...routes, ...api.routes } };
  const gate = await startGate({ apis: [shop], ...config }, options);
  return { ...gate, open: async (given) => accountOf(gate, await gate.customer(given)) };
}

/** All that the customer and an operator can do about its credit, through the two APIs. */
function accountOf({ ops }, customer) {
  const path = `/customers/${customer.id}`;
  const get = async (path) => (await ops(`GET ${path}`)).json;
  let holds = 0;
  return {
    ...customer,
    get: () => get(path),
    patch: (body) => ops(`PATCH ${path}`, { body }),
    grant: (body, options) => ops(`POST ${path}/credits`, { body, ...options }),
    debit: (body, options) => ops(`POST ${path}/debits`, { body, ...options }),
    refund: (operationId, body = {}) => ops(`POST /operations/${operationId}/refund`, { body }),
    reverse: (entryId, note = "A mistake") => ops(`POST /ledger/${entryId}/reverse`, { body: { note } }),
    /** Oldest first. */
    ledger: async (query = "") => (await get(`${path}/ledger?limit=200&${query}`)).data.reverse(),
    statement: async (month) => (await get(`/statements?customer=${customer.id}&month=${month}`)).data[0],
    buy: (price, charge) => customer.call("POST /buy", { body: { price, charge } }),

    /** Gives the answer, and if the price was reserved, the two ways to end that. */
    async hold(price) {
      const answer = await customer.call("POST /hold", { body: { price, name: `hold ${++holds}` } });
      if (answer.status !== 502) return answer;
      const [{ id }] = (await get(`/idempotency-keys?customer=${customer.id}&limit=1`)).data;
      const resolve = (body) => ops(`POST /idempotency-keys/${id}/resolve`, { body });
      return {
        ...answer,
        operationId: id,
        charge: () => resolve({ state: "completed", status: 200, body: {}, charge: true }),
        release: () => resolve({ state: "retryable" }),
      };
    },
  };
}

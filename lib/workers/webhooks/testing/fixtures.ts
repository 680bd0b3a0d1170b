import { startBackend } from "../../../testing/http.ts";
import { startJobs } from "../../jobs/testing/fixtures.ts";

/** `startJobs` with free jobs, and the means to subscribe receivers on loopback. */
export async function startWebhooks(database, { route, job, webhooks, top } = {}) {
  const jobs = await startJobs(database, {
    route: { price: 0, ...route },
    job,
    top: { webhooks: { allowHosts: ["127.0.0.1"], ...webhooks }, ...top },
  });
  return {
    ...jobs,
    /** A receiver answers with its `status`. While that is null, it keeps its responses in `waiting`. */
    async subscribe({ status = 200, events, customer = jobs.customer } = {}) {
      const receiver = { status, waiting: [] };
      const { url, runs } = await startBackend((_, response) => {
        if (receiver.status === null) receiver.waiting.push(response);
        else response.writeHead(receiver.status).end("noted");
      });
      const { id, secret } = (await jobs.ops(`POST /customers/${customer.id}/webhooks`, { body: { url, events } }))
        .json;
      return Object.assign(receiver, { id, secret, runs, events: () => runs.map(({ body }) => JSON.parse(body)) });
    },
    /** Ends a job, and so queues its event, without sending anything. */
    async emit(customer = jobs.customer) {
      const id = await jobs.submit({}, customer);
      await customer.call(`POST /v1/jobs/${id}/cancel`);
      return id;
    },
    deliveries: async (query = "") => (await jobs.ops(`GET /webhook-deliveries?${query}`)).json.data,
  };
}

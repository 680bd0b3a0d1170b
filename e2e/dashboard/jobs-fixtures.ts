import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "./fixtures.ts";

export const test = base.extend({
  config: [fileURLToPath(new URL("jobs.config.mjs", import.meta.url)), { scope: "worker", option: true }],

  /** `jobs.start(route, body, state)` gives the ID of a new job, once the ops API shows it in that state. */
  async jobs({ server, customer }, use) {
    const started = [];
    const reaches = (id, state) =>
      expect.poll(async () => (await server.ops(`GET /jobs/${id}`)).json, { intervals: [50] }).toMatchObject(state);
    async function start(route, body, state) {
      const id = (await customer.call(`POST /api/shop/v1/${route}`, { body })).json.job_id;
      started.push(id);
      await reaches(id, state);
      return id;
    }
    await use({ start, reaches });
    // Or the next test would find the one worker taken.
    for (const id of started) await server.ops(`POST /jobs/${id}/cancel`);
  },

  /** Answers with its `status`, and keeps what it `got`. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async receiver({}, use) {
    const receiver = { status: 200, got: [] };
    const server = createServer(async (request, response) => {
      receiver.got.push({ headers: request.headers, body: await buffer(request) });
      response.writeHead(receiver.status).end("<h1>From the receiver</h1>");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/hooks` }));
    server.close().closeAllConnections();
  },
});

import { startGate } from "../../testing/gate.ts";
import { caller, sendJson, startBackend } from "../../testing/http.ts";

export const idOf = (answer) => answer.headers["x-request-id"];
export const HANDLERS_ERROR = "the database password is hunter2";

/** A shop with a portal and every builtin. Its backend is also the receiver of its webhooks. */
export async function startPortal({ database = "sqlite", api = {}, config = {} } = {}) {
  const backend = await startBackend((request, response) =>
    request.url === "/drop" ? request.socket.destroy() : sendJson(response, 200, { from: "the backend" }),
  );
  const fail = () => {
    throw new Error(HANDLERS_ERROR);
  };
  const shop = {
    name: "shop",
    mount: "/",
    portal: true,
    upstream: backend.url,
    builtins: {
      jobs: "/v1/jobs",
      account: "/v1/account",
      webhooks: "/v1/webhooks",
      requests: "/v1/requests",
      usage: "/v1/usage",
    },
    plans: { free: { grant: 1000, pools: { standard: { limit: 5000 } }, quotas: { seat: 3 } } },
    routes: {
      "POST /orders": { price: 2, scope: "orders" },
      "GET /quotes": { price: 1 },
      "POST /drop": { price: 2 },
      "POST /broken": { handler: fail },
      "POST /transcripts": {
        meter: { rates: { seconds: 0.25 }, estimate: { seconds: 60 }, label: ({ body }) => body.model },
        handler: ({ body }) => ({ usage: { seconds: body.seconds } }),
      },
      "POST /reports": {
        price: 7,
        job: { type: "report", backoff: [] },
        handler: ({ body }) => (body.fail ? fail() : { body }),
      },
    },
    ...api,
  };
  const plain = { name: "plain", upstream: backend.url };
  const twin = { name: "twin", upstream: backend.url, portal: true };
  const gate = await startGate(
    { apis: [shop, plain, twin], webhooks: { allowHosts: ["127.0.0.1"] }, ...config },
    { database },
  );
  /** Calls a portal with these headers. */
  const portal = (headers = {}, name = "shop") => caller(gate.fetch, `http://gate.test/portal/${name}/api`, headers);
  const linkFor = async ({ id }, body = {}) =>
    (await gate.ops(`POST /customers/${id}/portal-links`, { body })).json.url;
  const redeem = (url, name) => portal({}, name)("POST /session", { body: { token: new URL(url).hash.slice(1) } });

  async function signIn(customer, body) {
    const [cookie] = (await redeem(await linkFor(customer, body))).headers["set-cookie"].split(";");
    return Object.assign(portal({ cookie }), { cookie });
  }
  /** Runs background work until jobs have ended and their webhooks are out. */
  async function work() {
    for (let pass = 0; pass < 3; pass++) await gate.tick().then(gate.idle);
  }
  return { ...gate, backend, portal, linkFor, redeem, signIn, work };
}

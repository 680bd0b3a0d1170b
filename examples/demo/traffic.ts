import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Call, client } from "./client.ts";
import { CUSTOMERS, type DemoCustomer } from "./customers.ts";

export interface Stage {
  /** The gateway's origin. */
  url: string;
  adminToken: string;
  receiverUrl: string;
  /** Ends the traffic. */
  signal: AbortSignal;
  onError(error: unknown): void;
}

/** Signs the customers up through the ops API, as an operator would, and sets them calling until the signal. */
export async function startTraffic(stage: Stage): Promise<void> {
  const ops = mustSucceed(client(`${stage.url}/api/ops/v1`, stage.adminToken, stage.signal));
  await ops("PUT /plans/shop/free/pools/standard", { limit: 150 });
  await ops("POST /tokens", { name: "Billing export", role: "support" });
  await ops("POST /users", { email: "maya@example.com", role: "operator", password: randomUUID() });
  for (const customer of CUSTOMERS) void keepCalling(customer, await signUp(ops, customer, stage), stage);
}

const mustSucceed =
  (call: Call): Call =>
  async (line, body) => {
    const reply = await call(line, body);
    if (reply.status >= 300) throw new Error(`${line} answered ${reply.status}: ${JSON.stringify(reply.json)}`);
    return reply;
  };

async function signUp(ops: Call, { api, plan, name, credits, webhook }: DemoCustomer, stage: Stage): Promise<Call> {
  const external_id = name.toLowerCase().match(/\w+/g)?.join("-");
  const { id } = (await ops("POST /customers", { api, plan, name, external_id })).json;
  if (credits) await ops(`POST /customers/${id}/credits`, { amount: credits, note: "Annual prepayment" });
  const { secret } = (await ops(`POST /customers/${id}/api-keys`, {})).json;

  const call = client(`${stage.url}/api/${api}`, secret, stage.signal);
  if (webhook) await mustSucceed(call)("POST /v1/webhooks", { url: stage.receiverUrl + webhook });
  return call;
}

async function keepCalling({ habit, everySeconds }: DemoCustomer, call: Call, { signal, onError }: Stage) {
  const pause = (ms: number) => sleep(ms, undefined, { ref: false });
  for (let n = 0; !signal.aborted; n++) {
    await habit({ call, n, pause }).catch((error) => signal.aborted || onError(error));
    await pause(everySeconds * 1000 * (0.5 + Math.random()));
  }
}

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { flakyBackend, webhookReceiver } from "../../../examples/demo/backend.ts";
import { demoConfig } from "../../../examples/demo/config.ts";
import { sampleModel } from "../../../examples/demo/model.ts";
import { startTraffic } from "../../../examples/demo/traffic.ts";
import { resolveConfig } from "../../base/config/resolve.ts";
import { OPS_PATH } from "../../base/http/paths.ts";
import { newSecret } from "../../base/util/ids.ts";
import { signInLink } from "../../ops/links.ts";
import type { AddressFlags } from "../cli/flags.ts";
import { runUntilStopped } from "../cli/lifetime.ts";
import { type RunningServer, startServer } from "../server.ts";
import { startTrials } from "../trial.ts";
import { canListen, serveOnLoopback } from "./loopback.ts";
import { livePast } from "./past.ts";
import { startOwnRedis } from "./redis.ts";

/** Runs until it is told to stop, and leaves nothing behind. */
export async function runDemo({ host, port }: AddressFlags): Promise<void> {
  const data = mkdtempSync(join(tmpdir(), "oncegate-demo-"));
  // On exit, so that a failed start and a second Ctrl-C are covered too. The other parts end with the process.
  process.once("exit", () => rmSync(data, { recursive: true, force: true }));
  const interrupted = () => process.exit(130);
  process.on("SIGINT", interrupted).on("SIGTERM", interrupted).on("SIGHUP", interrupted);

  let isLive = false;
  const [backend, model, receiver, redis] = await Promise.all([
    serveOnLoopback(flakyBackend(() => isLive)),
    serveOnLoopback(sampleModel(() => isLive)),
    serveOnLoopback(webhookReceiver),
    startOwnRedis(data),
  ]);
  // The staged faults would each log a warning, and soon scroll the link out of sight.
  process.env.LOG_LEVEL ??= "error";
  const adminToken = process.env.ONCEGATE_ADMIN_TOKEN?.trim() || newSecret("demo");
  // Named outright, so that made-up customers never reach a database or a Redis from the environment.
  const stores = { data, databaseUrl: null, redisUrl: redis?.url ?? null };
  const config = resolveConfig(demoConfig(backend.url, model.url));
  // If the port is taken, starting the server says so, and nobody should have to wait for that.
  const members = (await canListen(host, port)) ? await livePast(config, { data, adminToken }, receiver.url) : [];
  isLive = true;
  const server = await startServer(config, { host, port, adminToken, ...stores });

  const { logger } = server.runtime;
  const traffic = new AbortController();
  startTraffic({ url: server.url, fetch, signal: traffic.signal }, members, (err) =>
    logger.error({ err }, "A demo customer's call failed"),
  );

  process.off("SIGINT", interrupted).off("SIGTERM", interrupted);
  const stopped = runUntilStopped(logger, async () => {
    traffic.abort();
    await server.stop();
    await redis?.stop();
  });
  await welcome(server, adminToken).catch((error) => {
    // Whoever has just pressed Ctrl-C wants no links.
    if (!traffic.signal.aborted) throw error;
  });
  await stopped;
}

/** Made as a vendor's site makes one, for the customer whose retries the portal has most to say about. */
async function portalLink({ runtime, url }: RunningServer, adminToken: string): Promise<string> {
  const [customer] = await runtime.store.report.listCustomers({ text: "Harbor & Finch", limit: 1 });
  const response = await fetch(`${url}${OPS_PATH}/v1/customers/${customer?.id}/portal-links`, {
    method: "POST",
    headers: { authorization: `Bearer ${adminToken}` },
  });
  // Whoever is trying the demo may have disabled or renamed that customer.
  return (await response.json()).url ?? "Make a link on any customer's page in the dashboard.";
}

async function welcome(server: RunningServer, adminToken: string): Promise<void> {
  const { runtime, url } = server;
  const { stdin } = process;
  const [trial] = await startTrials(runtime, url);
  async function printLinks() {
    const [dashboard, portal] = [url + (await signInLink(runtime)), await portalLink(server, adminToken)];
    console.log(`  Dashboard  ${dashboard}\n  Portal     ${portal}\n`);
  }
  console.log(`
Oncegate is ready at ${url}

Made-up customers are calling ${runtime.config.apis.map(({ name }) => name).join(", ")}.
  Store     ${runtime.settings.data}, deleted when you press Ctrl-C
  Counters  ${runtime.settings.redisUrl ? "in a Redis of the demo's own" : "in this process"}

Join in, and send it twice:

  ${trial?.curl}

Open the dashboard, or a customer's portal, signed in. Each link works once${stdin.isTTY ? ", and Enter prints new ones" : ""}:
`);
  await printLinks();
  if (stdin.isTTY) stdin.on("data", printLinks);
}

import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { root, say } from "../../scripts/setup/shell.mjs";
import { type Options, percentile } from "../measure.ts";
import { REQUEST_SCENES } from "../neighbours/request-scenes.ts";
import { newCustomer, type Scene, Stage, until } from "../neighbours/scene.ts";
import { STORE_SCENES } from "../neighbours/store-scenes.ts";
import { peakMb, residentMb } from "../proc.ts";
import { figure } from "../report.ts";
import { fetchOps, startOncegate } from "../servers/oncegate.ts";
import { newFolder, type Server, startNode, withServer } from "../servers/server.ts";
import type { Case } from "./case.ts";

const SCENES = [...REQUEST_SCENES, ...STORE_SCENES];
const DATABASES = ["sqlite", "postgres"];
const HEAP = "--max-old-space-size=512";
const MOST_PEAK_MB = 700;
/** V8 gives memory back only once it has been idle for a while. */
const SETTLE_SECONDS = 60;
const NEAR_START_MB = 150;

async function startScript(script: string, env = {}): Promise<Server> {
  const process = await startNode(await newFolder(), (port) => [HEAP, join(root, "bench", script), `${port}`], env);
  return { url: process.url, process, stores: [], apiKeys: [] };
}

/** Plays a scene while the neighbour calls, and says how the neighbour fared. */
async function play(scene: Scene, stage: Stage, apiKey: string) {
  const workerData = { url: stage.url, apiKey, bodyBytes: scene.bodyBytes ?? 100 };
  const probe = new Worker(join(root, "bench/neighbours/probe.mjs"), { workerData });
  try {
    await once(probe, "message");
    stage.begin();
    await scene.act(stage);
    probe.postMessage("stop");
    const [calls] = (await once(probe, "message")) as [{ ok: boolean; ms: number }[]];
    const times = calls.map(({ ms }) => ms);
    return { refused: calls.filter(({ ok }) => !ok).length, p99: percentile(times, 99), longest: Math.max(...times) };
  } finally {
    await Promise.all([probe.terminate(), stage.close()]);
  }
}

const behindProxy = (scene: Scene, options: Options) =>
  withServer(startScript("neighbours/backend.mjs"), (backend) =>
    withServer(startScript("peers/proxy.mjs", { UPSTREAM_URL: backend.url }), async ({ url }) => {
      const { refused, p99 } = await play(scene, new Stage(url, "any", backend.url, options), "any");
      // A proxy that has run out of memory answers quickly, and is nothing to compare with.
      return refused > 0 ? Number.NaN : p99;
    }),
  );

async function behindOncegate(scene: Scene, postgres: boolean, backend: Server, options: Options) {
  const config = "bench/neighbours/oncegate.config.ts";
  return withServer(
    startOncegate({ config, nodeArgs: [HEAP], postgres, redis: postgres, upstream: backend }),
    async (server) => {
      const { url } = server;
      const [customer, neighbour] = [await newCustomer(server, scene.credit ?? 1e9), await newCustomer(server, 1e9)];
      const stage = new Stage(url, customer.apiKey, backend.url, options, server);
      const startMb = residentMb(server.process.pids()[0] ?? 0);
      await scene.prepare?.(stage);
      const [pid = 0] = server.process.pids();

      let unhealthy = 0;
      const watch = setInterval(async () => {
        const health = await fetch(`${url}/api/ops/health`).catch(() => undefined);
        if (!health?.ok) unhealthy++;
        await health?.arrayBuffer();
      }, 250);
      const fared = await play(scene, stage, neighbour.apiKey).finally(() => clearInterval(watch));

      // A backend that hangs keeps its calls until their timeout.
      await until(
        "the last calls",
        async () => /calls_in_flight 0\n/.test(await (await fetchOps(url, "/metrics")).text()),
        180,
      );
      const count = async (address: string) => Number(await (await fetch(address)).text());
      const ran = (await count(`${backend.url}/runs`)) + (await count(`${url}/handler/runs`));
      const uncharged = ran - (await customer.spent()) - (await neighbour.spent());
      const peak = peakMb(pid);
      for (let waited = 0; waited < SETTLE_SECONDS && residentMb(pid) > startMb + NEAR_START_MB; waited++)
        await sleep(1000);
      return { ...fared, stage, unhealthy, uncharged, peak, grown: residentMb(pid) - startMb };
    },
  );
}

/** `--only` takes scenes, groups of them such as `numbers`, and databases, with commas between. */
function chosen({ only }: Options) {
  const databases = DATABASES.filter((name) => only.includes(name));
  const names = only.filter((name) => !DATABASES.includes(name));
  const isNamed = (scene: Scene, name: string) => scene.name === name || scene.name.startsWith(`${name}/`);
  const unknown = names.find((name) => !SCENES.some((scene) => isNamed(scene, name)));
  if (unknown)
    throw new Error(`There is no scene "${unknown}". There are: ${SCENES.map(({ name }) => name).join(", ")}`);
  return {
    scenes: SCENES.filter((scene) => names.length === 0 || names.some((name) => isNamed(scene, name))),
    databases: databases.length > 0 ? databases : DATABASES,
  };
}

export const neighbours: Case = {
  name: "neighbours",
  title: "One customer at its worst, beside another's small keyed calls",
  async run(options) {
    const { scenes, databases } = chosen(options);
    const table = [
      ["", "Refused", "p99 ms", "Proxy's p99", "Longest ms", "Peak MB", "MB kept", "Its own answers", "Its own harm"],
    ];
    const verdicts: string[] = [];
    for (const scene of scenes) {
      const proxyP99 = scene.proxied ? await behindProxy(scene, options) : Number.NaN;
      for (const database of databases) {
        const name = `${scene.name}, ${database}`;
        const { stage, ...got } = await withServer(startScript("neighbours/backend.mjs"), (backend) =>
          behindOncegate(scene, database === "postgres", backend, options),
        );
        const missed = [
          got.refused > 0 && "the neighbour was refused",
          got.p99 >= 100 && !(got.p99 <= 3 * proxyP99) && "p99",
          got.longest > 250 && "a call over 250 ms",
          got.peak >= MOST_PEAK_MB && "peak memory",
          got.grown > NEAR_START_MB && "memory kept",
          got.unhealthy > 0 && "health",
          got.uncharged !== 0 && `${got.uncharged} ran uncharged`,
          ...stage.harms.map(({ what, value, most }) => !(value <= most) && what),
        ].filter(Boolean);
        if (missed.length > 0) verdicts.push(`${name}: MISSED ${missed.join("; ")}`);
        const row = [
          name,
          ...[got.refused, got.p99, proxyP99, got.longest, got.peak, got.grown].map((value) => figure(value)),
          [...stage.statuses].map(([status, count]) => `${count} × ${status || "cut off"}`).join(", "),
          stage.harms.map(({ what, value }) => `${what}: ${figure(value, 1)}`).join("; "),
        ];
        say(`  ${row.join(" | ")}`);
        table.push(row);
      }
    }
    const runs = table.length - 1;
    return { table, verdicts: [...verdicts, `${runs - verdicts.length} of ${runs} met every target`] };
  },
};

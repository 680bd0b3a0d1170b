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
import { type Oncegate, ops, startOncegate } from "../servers/oncegate.ts";
import { discard, newFolder, type Server, startNode, withServer } from "../servers/server.ts";
import type { Case } from "./case.ts";

const SCENES = [...REQUEST_SCENES, ...STORE_SCENES];
const DATABASES = ["sqlite", "postgres"];
const HEAP = "--max-old-space-size=512";
const MOST_P99_MS = 100;
const MOST_PEAK_MB = 700;
/** V8 collects an idle process's garbage in its own time, which can be 100 seconds. */
const SETTLE_SECONDS = 120;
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
    stage.begin(scene.gets);
    await Promise.all([scene.act(stage), stage.over]);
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
      const { refused, p99 } = await play(
        scene,
        new Stage(url, { id: "", apiKey: "any" }, backend.url, options),
        "any",
      );
      // A proxy that has run out of memory answers quickly, and is nothing to compare with.
      return refused > 0 ? Number.NaN : p99;
    }),
  );

/** Plays a scene against a new server. */
async function measure(scene: Scene, server: Oncegate, backend: Server, options: Options) {
  const { url } = server;
  const [customer, neighbour] = [await newCustomer(server, scene.credit ?? 1e9), await newCustomer(server, 1e9)];
  const stage = new Stage(url, customer, backend.url, options, server);
  // The first of these starts a thread, which is the benchmark's doing and not the customer's.
  const held = async () => (await ops<{ held: { calls: number } }>(url, "/shares")).held.calls;
  await held();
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
  const answers = [...stage.statuses].map(([status, count]) => `${count} × ${status || "cut off"}`).join(", ");

  const text = async (address: string) => (await fetch(address)).text();
  await text(`${backend.url}/release`);
  await until("the last calls", async () => (await held()) === 0);
  const ran = Number(await text(`${backend.url}/runs`)) + Number(await text(`${url}/handler/runs`));
  const uncharged = ran - (await customer.spent()) - (await neighbour.spent());
  return { ...fared, answers, harms: stage.harms, unhealthy, uncharged, peak: peakMb(pid), pid, startMb };
}

/** How far above its start an idle server's memory stays. */
async function keptMb({ pid, startMb }: { pid: number; startMb: number }): Promise<number> {
  const kept = () => residentMb(pid) - startMb;
  for (let waited = 0; waited < SETTLE_SECONDS && kept() > NEAR_START_MB; waited++) await sleep(1000);
  return kept();
}

/** Servers whose scenes are over, and whether their memory has been judged. */
type Idle = Map<Server, boolean>;

/** It returns once the scene is over. The server is left idle while the next scenes play, until `kept` is known. */
const behindOncegate = (scene: Scene, postgres: boolean, options: Options, idle: Idle) =>
  withServer(startScript("neighbours/backend.mjs"), async (upstream) => {
    const config = "bench/neighbours/oncegate.config.ts";
    const server = await startOncegate({ config, nodeArgs: [HEAP], postgres, redis: postgres, upstream });
    idle.set(server, false);
    const measured = await measure(scene, server, upstream, options);
    const kept = keptMb(measured).catch(() => Number.NaN);
    return { ...measured, kept: kept.finally(() => idle.has(server) && idle.set(server, true)) };
  });

type Run = Awaited<ReturnType<typeof behindOncegate>> & { name: string; proxyP99: number };

const missesOf = (run: Run, kept: number) =>
  [
    run.refused > 0 && "the neighbour was refused",
    run.p99 >= MOST_P99_MS && !(run.p99 <= 3 * run.proxyP99) && "p99",
    run.longest > 250 && "a call over 250 ms",
    run.peak >= MOST_PEAK_MB && "peak memory",
    !(kept <= NEAR_START_MB) && "memory kept",
    run.unhealthy > 0 && "health",
    run.uncharged !== 0 && `${run.uncharged} ran uncharged`,
    ...run.harms.map(({ what, value, most }) => !(value <= most) && what),
  ].filter(Boolean);

const rowOf = (run: Run, kept: number) => [
  run.name,
  ...[run.refused, run.p99, run.proxyP99, run.longest, run.peak, kept].map((value) => figure(value)),
  run.answers,
  run.harms.map(({ what, value }) => `${what}: ${figure(value, 1)}`).join("; "),
];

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

async function playAll(options: Options, idle: Idle): Promise<Run[]> {
  const { scenes, databases } = chosen(options);
  const runs: Run[] = [];
  for (const scene of scenes) {
    let proxyP99: number | undefined;
    for (const database of databases) {
      // Only between scenes, since a store that is stopped and deleted keeps the disk busy.
      for (const [server, isJudged] of idle) if (isJudged && idle.delete(server)) await discard(server);
      const got = await behindOncegate(scene, database === "postgres", options, idle);
      // Under that, the target is met whatever the proxy does.
      if (scene.proxied && got.p99 >= MOST_P99_MS) proxyP99 ??= await behindProxy(scene, options);
      const run = { ...got, name: `${scene.name}, ${database}`, proxyP99: proxyP99 ?? Number.NaN };
      say(`  ${rowOf(run, Number.NaN).join(" | ")}`);
      void run.kept.then((kept) =>
        say(`  ${run.name} kept ${figure(kept)} MB; missed: ${missesOf(run, kept).join("; ") || "nothing"}`),
      );
      runs.push(run);
    }
  }
  await Promise.all(runs.map(({ kept }) => kept));
  return runs;
}

export const neighbours: Case = {
  name: "neighbours",
  title: "One customer at its worst, beside another's small keyed calls",
  async run(options) {
    const idle: Idle = new Map();
    const runs = await playAll(options, idle).finally(() => Promise.all([...idle.keys()].map(discard)));
    const table = [
      ["", "Refused", "p99 ms", "Proxy's p99", "Longest ms", "Peak MB", "MB kept", "Its own answers", "Its own harm"],
    ];
    const verdicts: string[] = [];
    for (const run of runs) {
      const kept = await run.kept;
      table.push(rowOf(run, kept));
      const missed = missesOf(run, kept);
      if (missed.length > 0) verdicts.push(`${run.name}: MISSED ${missed.join("; ")}`);
    }
    return { table, verdicts: [...verdicts, `${runs.length - verdicts.length} of ${runs.length} met every target`] };
  },
};

// What a customer can do with what is stored: its jobs, records and webhooks, and an operator with its charts.
import { cpuMicros } from "../proc.ts";
import { fetchOps, ops } from "../servers/oncegate.ts";
import { completedJob } from "./request-scenes.ts";
import { newCustomer, type Scene, type Stage } from "./scene.ts";
import { seedTraffic, seedWaitingJobs } from "./seed.ts";
import { MB } from "./sizes.mjs";

const times = (count: number, step: () => Promise<unknown>) => Promise.all(Array.from({ length: count }, step));
const textOf = (bytes: number) => Buffer.from(JSON.stringify({ text: "x".repeat(bytes - 20) }));

async function timeLookups(stage: Stage): Promise<void> {
  const { url } = stage;
  const { data } = await ops<{ data: { id: string }[] }>(url, "/requests?limit=1");
  await stage.longest("Longest lookup, ms", 250, () => ops(url, `/requests/${data[0]?.id}`));
}

/** A new API key is in no cache, so its first call waits for the store. */
async function timeNewCallers(stage: Stage): Promise<void> {
  await stage.longest("Longest first call of a new customer, ms", 250, async () => {
    await stage.call("POST /public", {}, (await newCustomer(stage.server, 0)).apiKey);
  });
}

export const STORE_SCENES: Scene[] = [
  {
    name: "refused-jobs",
    credit: 1,
    async prepare(stage) {
      // Far more than any budget, so that the measurement sees whether it has levelled off.
      const body = textOf(10 * MB);
      for (let i = 0; i < 150; i++) await stage.call("POST /jobs/refused", body);
    },
    async act(stage) {
      const body = textOf(10 * MB);
      const before = await stage.server.storedBytes();
      await stage.keep(1, () => stage.call("POST /jobs/refused", body));
      const value = ((await stage.server.storedBytes()) - before) / MB;
      stage.harms.push({ what: "Further MB stored", value, most: 25 });
    },
  },
  {
    name: "scans",
    async prepare(stage) {
      const body = textOf(MB / 10);
      for (let i = 0; i < 100; i++) await times(10, () => stage.call("POST /records", body));
    },
    act: (stage) => Promise.all([stage.keep(100, () => stage.call("GET /records")), timeNewCallers(stage)]),
  },
  {
    name: "webhooks",
    async prepare(stage) {
      for (let i = 0; i < 16; i++) {
        const { status, text } = await stage.call("POST /webhooks", { url: `${stage.backendUrl}/hook/${i}` });
        if (status !== 201) throw new Error(`An endpoint was refused: ${text}`);
      }
    },
    act: (stage) => Promise.all([times(4, () => stage.call("POST /jobs/large", {})), stage.over]),
  },
  {
    name: "slow-jobs",
    prepare: (stage) => times(32, () => stage.call("POST /jobs/hang", {})),
    async act(stage) {
      const { apiKey } = await newCustomer(stage.server, 0);
      const job = () => completedJob(stage, "/jobs/small", apiKey);
      await stage.longest("Longest job of a neighbour, ms", 1000, () =>
        Promise.race([job().catch(() => {}), stage.over]),
      );
    },
  },
  {
    name: "chart",
    prepare: seedTraffic,
    act(stage) {
      const chart = async () => {
        const answer = await fetchOps(stage.url, "/traffic?since=30d");
        if (!answer.ok) throw new Error(`The chart was refused: ${await answer.text()}`);
        await answer.arrayBuffer();
      };
      return Promise.all([stage.keep(2, chart), timeLookups(stage)]);
    },
  },
  {
    name: "waiting-jobs",
    async prepare(stage) {
      const { server, options, harms } = stage;
      await seedWaitingJobs(stage, options.rows / 20);
      // Before the neighbour starts, since it is the idle node that is measured.
      const pids = [server.process, ...server.stores].flatMap((service) => service.pids());
      await new Promise((resolve) => setTimeout(resolve, 3000));
      const before = cpuMicros(pids);
      await new Promise((resolve) => setTimeout(resolve, 5000));
      harms.push({ what: "Idle, % of a core", value: (cpuMicros(pids) - before) / 50_000, most: 3 });
    },
    act: (stage) => stage.over,
  },
];

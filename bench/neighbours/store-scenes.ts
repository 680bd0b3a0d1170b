// What a customer can do with what is stored: its jobs, records and webhooks, and an operator with its charts.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY } from "../../lib/base/util/time.ts";
import { MAX_FAILED_BYTES } from "../../lib/domain/jobs/budget.ts";
import { cpuMicros } from "../proc.ts";
import { ops, visitPortal } from "../servers/oncegate.ts";
import { completedJob } from "./request-scenes.ts";
import { newCustomer, type Scene, type Stage, until } from "./scene.ts";
import { CHARTED_ROUTES, seedTraffic, seedWaitingJobs } from "./seed.ts";
import { MB } from "./sizes.mjs";

const times = (count: number, step: () => Promise<unknown>) => Promise.all(Array.from({ length: count }, step));
/** Random, since PostgreSQL would compress a repeated letter to nothing. */
const textOf = (bytes: number) =>
  Buffer.from(
    JSON.stringify({
      text: randomBytes(bytes)
        .toString("base64")
        .slice(0, bytes - 20),
    }),
  );

/** The first lookup starts a thread, which is no chart's doing, and so is not timed. */
async function lookupOf({ url }: Stage): Promise<() => Promise<unknown>> {
  const { data } = await ops<{ data: { id: string }[] }>(url, "/requests?limit=1");
  const lookUp = () => ops(url, `/requests/${data[0]?.id}`);
  await lookUp();
  return lookUp;
}

/** A new API key is in no cache, so its first call waits for the store. */
async function timeNewCallers(stage: Stage): Promise<void> {
  await stage.longest("Longest first call of a new customer, ms", 250, async () => {
    const { status } = await stage.call("POST /forwarded/small", {}, (await newCustomer(stage.server, 0)).apiKey);
    if (status !== 402) throw new Error(`A new customer without credit was answered ${status}`);
  });
}

export const STORE_SCENES: Scene[] = [
  {
    name: "refused-jobs",
    credit: 1,
    gets: 202,
    async act(stage) {
      const body = textOf(10 * MB);
      let most = 0;
      // Twice the budget, to see whether it levels off. The sweeper may be a second or two behind.
      await until("the jobs to be accepted", async () => {
        await stage.call("POST /jobs/refused", body);
        most = Math.max(most, await stage.server.read("select sum(length(bytes)) from body_parts"));
        return (stage.statuses.get(202) ?? 0) * body.length > 2 * MAX_FAILED_BYTES;
      });
      stage.harms.push({ what: "Most MB stored", value: most / MB, most: (1.5 * MAX_FAILED_BYTES) / MB });
    },
  },
  {
    name: "large-records",
    proxied: true,
    gets: 201,
    act(stage) {
      const body = textOf(10 * MB);
      return stage.keep(8, () => stage.call("POST /records", body));
    },
  },
  // Each commit checks, by a query of its own, that what was read has not changed.
  {
    name: "rewrites",
    proxied: true,
    gets: 200,
    act: (stage) => stage.keep(200, () => stage.call("POST /records/count", {})),
  },
  {
    name: "scans",
    gets: 200,
    async prepare(stage) {
      const body = textOf(Math.round(MB / 10));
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
    async act(stage) {
      await times(4, () => stage.call("POST /jobs/large", {}));
      const delivered = () => stage.server.read("select count(*) from webhook_deliveries where status = 'delivered'");
      await stage.over;
      await until("the deliveries", async () => (await delivered()) === 4 * 16);
    },
  },
  {
    name: "slow-jobs",
    gets: 202,
    prepare: (stage) => times(32, () => stage.call("POST /jobs/hang", {})),
    async act(stage) {
      const { apiKey } = await newCustomer(stage.server, 0);
      await stage.longest("Longest job of a neighbour, ms", 1000, () => completedJob(stage, "/jobs/small", apiKey));
    },
  },
  {
    name: "chart",
    prepare: seedTraffic,
    async act(stage) {
      const lookUp = await lookupOf(stage);
      const since = new Date(Date.now() - 30 * DAY).toISOString();
      const chart = async () => {
        const { calls } = await ops<{ calls: number }>(stage.url, `/traffic?since=${since}`);
        if (calls < 29 * 24 * 60 * CHARTED_ROUTES * 2) throw new Error(`The chart has only ${calls} calls`);
      };
      return Promise.all([stage.keep(2, chart), stage.longest("Longest lookup, ms", 250, lookUp)]);
    },
  },
  {
    name: "portal",
    gets: 200,
    async prepare(stage) {
      for (let i = 0; i < 200; i++) await times(50, () => stage.call("POST /forwarded/small", {}));
    },
    async act(stage) {
      const read = await visitPortal(stage.url, stage.customerId);
      const paths = ["/usage", "/requests?status=5xx", "/ledger?format=csv", "/retry-bugs", "/search?q=nothing"];
      const readAll = async () => {
        for (const path of paths) {
          const answer = await read(path);
          await answer.arrayBuffer();
          if (!answer.ok && answer.status !== 429) throw new Error(`The portal gave ${answer.status} for ${path}`);
        }
      };
      return Promise.all([stage.keep(50, readAll), timeNewCallers(stage)]);
    },
  },
  {
    name: "waiting-jobs",
    async prepare(stage) {
      const { server, options, harms } = stage;
      await seedWaitingJobs(stage, options.rows / 20);
      // Before the neighbour starts, since it is the idle node that is measured.
      const pids = [server.process, ...server.stores].flatMap((service) => service.pids());
      // V8 collects the garbage of a start some seconds after it.
      await sleep(12_000);
      const before = cpuMicros(pids);
      await sleep(10_000);
      harms.push({ what: "Idle, % of a core", value: (cpuMicros(pids) - before) / 100_000, most: 3 });
    },
    act: (stage) => stage.over,
  },
];

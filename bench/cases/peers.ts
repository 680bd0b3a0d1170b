// Oncegate beside other stacks.
import { FIRST_CALLS, type Traffic } from "../load.ts";
import type { Options } from "../measure.ts";
import { atMost } from "../report.ts";
import { startOncegate } from "../servers/oncegate.ts";
import { startBullMq, startDbos, startEcho, startNext, startSameWork, startVolatile } from "../servers/peers.ts";
import { withServer } from "../servers/server.ts";
import { type Case, compare, REPLAYS, under } from "./case.ts";

const FORWARDED_POSTS: Traffic = { ...FIRST_CALLS, path: "/v1/forwarded" };
const FORWARDED_GETS: Traffic = { ...FORWARDED_POSTS, method: "GET", status: 200 };
export const JOBS: Traffic = { ...FIRST_CALLS, path: "/v1/reports", body: "{}", status: 202 };

export const firstCall: Case = {
  name: "first-call",
  title: "First calls",
  async run(options) {
    const { table, verdicts, medians } = await compare(
      [
        { name: "Oncegate", sample: under(FIRST_CALLS, startOncegate) },
        { name: "Fastify, same work", sample: under(FIRST_CALLS, startSameWork), target: 2 },
        { name: "Fastify, nothing on disk", sample: under(FIRST_CALLS, () => startVolatile("fastify")), target: 1 },
        { name: "Express, nothing on disk", sample: under(FIRST_CALLS, () => startVolatile("express")), target: 2 },
        { name: "Empty Next.js route handler", sample: under(FIRST_CALLS, startNext), target: 8 },
        { name: "Bare node:http echo", sample: under(FIRST_CALLS, startEcho) },
      ],
      options,
    );
    const [oncegate, sameWork] = medians;
    return {
      table,
      verdicts: [...verdicts, atMost("p99 against the same work", oncegate.p99Ms / sameWork.p99Ms, 1, "×")],
    };
  },
};

export const hundredCustomers: Case = {
  name: "100-customers",
  title: "First calls from 100 customers",
  run: (options) =>
    compare(
      [
        { name: "Oncegate", sample: under(FIRST_CALLS, () => startOncegate({ customers: 100 })) },
        { name: "Fastify, same work", sample: under(FIRST_CALLS, startSameWork), target: 1.6 },
      ],
      options,
    ),
};

export const replay: Case = {
  name: "replay",
  title: "Replays",
  run: (options) =>
    compare(
      [
        { name: "Oncegate", sample: under(REPLAYS, startOncegate) },
        { name: "Fastify, same work", sample: under(REPLAYS, startSameWork), target: 1.3 },
        { name: "Fastify, nothing on disk", sample: under(REPLAYS, () => startVolatile("fastify")) },
        { name: "Express, nothing on disk", sample: under(REPLAYS, () => startVolatile("express")) },
      ],
      options,
    ),
};

function forwarding(traffic: Traffic, target: number, options: Options) {
  return withServer(startEcho(), (upstream) =>
    compare(
      [
        { name: "Oncegate", sample: under(traffic, () => startOncegate({ upstream })) },
        { name: "Fastify, same work", sample: under(traffic, () => startSameWork({ upstream })), target },
      ],
      options,
    ),
  );
}

export const upstreamPost: Case = {
  name: "upstream-post",
  title: "Keyed POSTs through to an upstream",
  run: (options) => forwarding(FORWARDED_POSTS, 1.3, options),
};

export const upstreamGet: Case = {
  name: "upstream-get",
  title: "Plain GETs through to an upstream",
  run: (options) => forwarding(FORWARDED_GETS, 1, options),
};

export const postgres: Case = {
  name: "postgres",
  title: "First calls on PostgreSQL and Redis",
  run: (options) =>
    compare(
      [
        { name: "Oncegate", sample: under(FIRST_CALLS, () => startOncegate({ postgres: true, redis: true })) },
        { name: "Fastify, same work", sample: under(FIRST_CALLS, () => startSameWork({ postgres: true })), target: 1 },
        { name: "DBOS", sample: under(FIRST_CALLS, startDbos) },
      ],
      options,
    ),
};

export const oneClient: Case = {
  name: "one-client",
  title: "One client, one keyed POST at a time, to an upstream",
  run: (options) =>
    withServer(startEcho(), async (upstream) => {
      const traffic = { ...FORWARDED_POSTS, connections: 1 };
      const { table, medians } = await compare(
        [
          { name: "Through Oncegate", sample: under(traffic, () => startOncegate({ upstream })) },
          { name: "Through Fastify, same work", sample: under(traffic, () => startSameWork({ upstream })) },
          { name: "Direct", sample: under(traffic, startEcho) },
        ],
        options,
      );
      const [oncegate, , direct] = medians;
      return { table, verdicts: [atMost("Added at the median", oncegate.p50Ms - direct.p50Ms, 1, " ms")] };
    }),
};

export const jobs: Case = {
  name: "jobs",
  title: "Empty jobs, submitted to finished (latencies are of the 202)",
  run: (options) =>
    compare(
      [
        { name: "Oncegate", sample: under(JOBS, () => startOncegate({ jobs: true })) },
        { name: "BullMQ", sample: under(JOBS, startBullMq), target: 1 },
      ],
      options,
    ),
};

import { setTimeout as sleep } from "node:timers/promises";
import { call, type Load, load, type Traffic } from "./load.ts";
import { cpuMicros } from "./proc.ts";
import type { Server } from "./servers/server.ts";

export interface Options {
  rounds: number;
  seconds: number;
  warmUp: number;
  /** The size of the large store. */
  rows: number;
  soakSeconds: number;
  /** The parts of a case to run, where it has parts. */
  only: string[];
}

export interface Sample {
  perSecond: number;
  p50Ms: number;
  p99Ms: number;
  /** CPU time per call: the server's own, and that of its Redis and PostgreSQL. */
  serverMicros: number;
  storesMicros: number;
}

const POLL_MS = 100;
const JOB_STALL_MS = 10_000;

/** Checks one answer's status, then lets the JIT compiler and the caches settle. */
export async function warmUp(server: Server, traffic: Traffic, { warmUp }: Options): Promise<void> {
  const before = await storedWhenIdle(server);
  await call(server, traffic, traffic.replayKeys?.[0]);
  const answers = warmUp > 0 ? (await load(server, traffic, warmUp)).answers : 0;
  if (traffic.status === 202) await untilStored(server, before + answers + 1);
}

/** Loads the server, and throws unless it stored a record for each first call and for nothing else. */
export async function measure(server: Server, traffic: Traffic, seconds: number): Promise<Sample> {
  const storedBefore = await storedWhenIdle(server);
  const cpu = () =>
    [cpuMicros(server.process.pids()), cpuMicros(server.stores.flatMap((store) => store.pids()))] as const;
  const [serverBefore, storesBefore] = cpu();

  const result = await load(server, traffic, seconds);
  // A job's time runs until it has finished.
  const backlogSeconds = traffic.status === 202 ? await untilStored(server, storedBefore + result.answers) : 0;
  const [serverAfter, storesAfter] = cpu();
  if (server.stored) checkStored((await storedWhenIdle(server)) - storedBefore, result, traffic);

  return {
    perSecond: result.answers / (result.seconds + backlogSeconds),
    p50Ms: result.p50Ms,
    p99Ms: result.p99Ms,
    serverMicros: (serverAfter - serverBefore) / result.answers,
    storesMicros: (storesAfter - storesBefore) / result.answers,
  };
}

export function checkStored(stored: number, { answers }: Pick<Load, "answers">, traffic: Traffic): void {
  const stores = traffic.method === "POST" && !traffic.replayKeys;
  // wrk stops with up to one call in flight on each connection, and those finish unseen.
  const [least, most] = stores ? [answers, answers + traffic.connections] : [0, 0];
  if (stored < least || stored > most) {
    throw new Error(`${answers} answers left ${stored} stored records, where ${least} to ${most} were due`);
  }
}

/** The count of records, once the calls that wrk left behind have finished. */
async function storedWhenIdle({ stored }: Server): Promise<number> {
  if (!stored) return 0;
  for (let count = await stored(); ; ) {
    await sleep(3 * POLL_MS);
    const later = await stored();
    if (later === count) return count;
    count = later;
  }
}

/** Waits for a backlog of jobs, and returns the seconds that it took. */
async function untilStored({ stored }: Server, due: number): Promise<number> {
  const start = performance.now();
  let progress = { count: 0, at: start };
  for (;;) {
    const count = (await stored?.()) ?? due;
    const now = performance.now();
    if (count >= due) return (now - start) / 1000;
    if (count > progress.count) progress = { count, at: now };
    if (now - progress.at > JOB_STALL_MS) throw new Error(`Jobs stopped finishing, at ${count} of ${due}`);
    await sleep(POLL_MS);
  }
}

/** The nearest-rank percentile. */
export function percentile(values: number[], rank: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1] ?? Number.NaN;
}

export function medianSample(samples: Sample[]): Sample {
  const median = (field: keyof Sample) =>
    percentile(
      samples.map((sample) => sample[field]),
      50,
    );
  return {
    perSecond: median("perSecond"),
    p50Ms: median("p50Ms"),
    p99Ms: median("p99Ms"),
    serverMicros: median("serverMicros"),
    storesMicros: median("storesMicros"),
  };
}

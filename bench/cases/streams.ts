import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { say } from "../../scripts/setup/shell.mjs";
import { type Options, percentile } from "../measure.ts";
import { cpuMicros } from "../proc.ts";
import { atMost, figure } from "../report.ts";
import { readSqlite, startOncegate } from "../servers/oncegate.ts";
import { startModel, startProxy } from "../servers/peers.ts";
import { type Server, withServer } from "../servers/server.ts";
import type { Case } from "./case.ts";
import { CHAT, FIXED, METERED } from "./meters.ts";

const STREAMS = 500;
const EVENTS_PER_SECOND = 50;
/** For all the streams to open before the measurement, and to stay open until it is over. */
const SLACK_SECONDS = 2;
/** Of one event each, so that the code which opens a stream has been compiled. */
const WARM_UP_WAVES = 4;
/** What the model server reports for each. */
const OUTPUT_TOKENS = 10;

/** Resolves at its end, with the time to its first byte. */
function readStream({ url, apiKeys }: Server, path: string, events: number, onBytes: (bytes: number) => void) {
  const headers = { authorization: `Bearer ${apiKeys[0]}`, "content-type": "application/json" };
  const began = performance.now();
  return new Promise<number>((resolve, reject) => {
    request(url + path, { method: "POST", headers, agent: false }, (response) => {
      const firstByteMs = performance.now() - began;
      if (response.statusCode !== 200) reject(new Error(`A stream got ${response.statusCode}`));
      response
        .on("data", (chunk: Buffer) => onBytes(chunk.length))
        .on("end", () => resolve(firstByteMs))
        .on("error", reject);
    })
      .on("error", reject)
      .end(JSON.stringify({ ...CHAT, stream: true, max_tokens: events }));
  });
}

/** Opens the streams over one second, so that the later ones begin while the earlier ones flow. */
const readStreams = (...stream: Parameters<typeof readStream>) =>
  Promise.all(Array.from({ length: STREAMS }, (_, n) => sleep((1000 * n) / STREAMS).then(() => readStream(...stream))));

/** The server's CPU while every stream is under way. It is taken for each byte, in case the machine falls behind. */
async function sampleStreams(server: Server, path: string, seconds: number) {
  await Promise.all(Array.from({ length: WARM_UP_WAVES }, () => readStreams(server, path, 1, () => {})));
  const events = (seconds + 1.5 * SLACK_SECONDS) * EVENTS_PER_SECOND;
  let bytes = 0;
  const now = () => ({ bytes, cpu: cpuMicros(server.process.pids()), at: performance.now() });
  const [first, last, firstByteMs] = await Promise.all([
    sleep(SLACK_SECONDS * 1000).then(now),
    sleep((SLACK_SECONDS + seconds) * 1000).then(now),
    readStreams(server, path, events, (more) => {
      bytes += more;
    }),
  ]);
  const passed = ((last.bytes - first.bytes) / bytes) * events * STREAMS;
  return {
    perSecond: (1000 * passed) / (last.at - first.at),
    micros: (last.cpu - first.cpu) / passed,
    firstByteMs: percentile(firstByteMs, 50),
  };
}

type Sample = Awaited<ReturnType<typeof sampleStreams>>;

const throughOncegate = (upstream: Server, path: string, { seconds }: Options) =>
  withServer(startOncegate({ upstream }), async (server) => {
    const sample = await sampleStreams(server, path, seconds);
    const streams = (WARM_UP_WAVES + 1) * STREAMS;
    const charges = readSqlite(server.data, "select count(*) from ledger where kind = 'charge'");
    const tokens = readSqlite(server.data, "select total(quantity) from meter_totals where name = 'output'");
    if (charges !== streams || tokens !== (path === METERED ? OUTPUT_TOKENS * streams : 0)) {
      throw new Error(`${streams} streams left ${charges} charges for ${tokens} tokens`);
    }
    return sample;
  });

async function run(upstream: Server, options: Options) {
  const throughProxy = () => withServer(startProxy(upstream), (proxy) => sampleStreams(proxy, FIXED, options.seconds));
  const kinds = [
    { name: "Oncegate, metered", sample: () => throughOncegate(upstream, METERED, options) },
    { name: "Oncegate, fixed price", sample: () => throughOncegate(upstream, FIXED, options) },
    { name: "@fastify/reply-from", sample: throughProxy },
  ].map((kind) => ({ ...kind, samples: [] as Sample[] }));
  for (let round = 1; round <= options.rounds; round++) {
    for (const { name, sample, samples } of kinds) {
      const result = await sample();
      say(
        `  round ${round}, ${name}: ${figure(result.micros, 1)} µs an event, first byte ${figure(result.firstByteMs, 1)} ms`,
      );
      samples.push(result);
    }
  }

  const median = (kind: number, field: keyof Sample) =>
    percentile(kinds[kind]?.samples.map((sample) => sample[field]) ?? [], 50);
  return {
    table: [
      ["", "Events a second", "Server CPU µs an event", "First byte ms"],
      ...kinds.map(({ name }, kind) => [
        name,
        figure(median(kind, "perSecond")),
        figure(median(kind, "micros"), 1),
        figure(median(kind, "firstByteMs"), 1),
      ]),
    ],
    verdicts: [
      atMost("CPU that reading usage adds", 100 * (median(0, "micros") / median(1, "micros") - 1), 15, "%"),
      atMost("CPU at a fixed price against the proxy", median(1, "micros") / median(2, "micros"), 1.2, "×"),
      atMost("First byte against the proxy", median(1, "firstByteMs") / median(2, "firstByteMs"), 2, "×"),
    ],
  };
}

export const streams: Case = {
  name: "streams",
  title: `${STREAMS} streams with an event each 20 ms`,
  run: (options) => withServer(startModel(), (upstream) => run(upstream, options)),
};

import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { FIRST_CALLS, type Traffic } from "../load.ts";
import { type Options, percentile } from "../measure.ts";
import { cpuMicros } from "../proc.ts";
import { atMost, figure } from "../report.ts";
import { readSqlite, startOncegate } from "../servers/oncegate.ts";
import { startModel } from "../servers/peers.ts";
import { type Server, withServer } from "../servers/server.ts";
import { type Case, compare, under } from "./case.ts";

const CHAT = { model: "small", messages: [{ role: "user", content: "Why is the sky blue?" }], max_tokens: 100 };
const METERED = "/metered/chat/completions";
const FIXED = "/fixed/chat/completions";

const chats = (path: string): Traffic => ({ ...FIRST_CALLS, path, body: JSON.stringify(CHAT), status: 200 });

export const metered: Case = {
  name: "metered",
  title: "Chat calls to an upstream, by the token and at a fixed price",
  run: (options) =>
    withServer(startModel(), (upstream) =>
      compare(
        [
          { name: "Metered", sample: under(chats(METERED), () => startOncegate({ upstream })) },
          { name: "Fixed price", sample: under(chats(FIXED), () => startOncegate({ upstream })), target: 0.85 },
        ],
        options,
      ),
    ),
};

const STREAMS = 500;
const EVENTS_PER_SECOND = 50;
/** For all the streams to open before the measurement, and to stay open until it is over. */
const SLACK_SECONDS = 2;

function readStream({ url, apiKeys }: Server, path: string, events: number, onBytes: (bytes: number) => void) {
  const headers = { authorization: `Bearer ${apiKeys[0]}`, "content-type": "application/json" };
  return new Promise((resolve, reject) => {
    request(url + path, { method: "POST", headers }, (response) => {
      if (response.statusCode !== 200) reject(new Error(`A stream got ${response.statusCode}`));
      response
        .on("data", (chunk: Buffer) => onBytes(chunk.length))
        .on("end", resolve)
        .on("error", reject);
    })
      .on("error", reject)
      .end(JSON.stringify({ ...CHAT, stream: true, max_tokens: events }));
  });
}

/** The server's CPU while every stream is under way. It is taken for each byte, in case the machine falls behind. */
function sampleStreams(upstream: Server, path: string, { warmUp, seconds }: Options) {
  return withServer(startOncegate({ upstream }), async (server) => {
    const events = (warmUp + seconds + 2 * SLACK_SECONDS) * EVENTS_PER_SECOND;
    let bytes = 0;
    const count = (more: number) => {
      bytes += more;
    };
    const now = () => ({ bytes, cpu: cpuMicros(server.process.pids()), at: performance.now() });
    const measure = async () => {
      await sleep((warmUp + SLACK_SECONDS) * 1000);
      return [now(), await sleep(seconds * 1000).then(now)] as const;
    };
    const streams = Array.from({ length: STREAMS }, () => readStream(server, path, events, count));
    const [[first, last]] = await Promise.all([measure(), Promise.all(streams)]);

    const charges = readSqlite(server.data, "select count(*) from ledger where kind = 'charge'");
    const tokens = readSqlite(server.data, "select total(quantity) from meter_totals where name = 'output'");
    if (charges !== STREAMS || tokens !== (path === METERED ? 10 * STREAMS : 0)) {
      throw new Error(`${STREAMS} streams left ${charges} charges for ${tokens} tokens`);
    }
    const passed = ((last.bytes - first.bytes) / bytes) * events * STREAMS;
    return { perSecond: (1000 * passed) / (last.at - first.at), micros: (last.cpu - first.cpu) / passed };
  });
}

export const meteredStreams: Case = {
  name: "metered-streams",
  title: `${STREAMS} streams with an event each 20 ms, by the token and at a fixed price`,
  run: (options) =>
    withServer(startModel(), async (upstream) => {
      const kinds = [
        { name: "Metered", path: METERED },
        { name: "Fixed price", path: FIXED },
      ].map((kind) => ({ ...kind, perSecond: [] as number[], micros: [] as number[] }));
      for (let round = 0; round < options.rounds; round++) {
        for (const kind of kinds) {
          const { perSecond, micros } = await sampleStreams(upstream, kind.path, options);
          kind.perSecond.push(perSecond);
          kind.micros.push(micros);
        }
      }
      const [read = Number.NaN, unread = Number.NaN] = kinds.map(({ micros }) => percentile(micros, 50));
      return {
        table: [
          ["", "Events a second", "Server CPU µs an event"],
          ...kinds.map((kind) => [
            kind.name,
            figure(percentile(kind.perSecond, 50)),
            figure(percentile(kind.micros, 50), 1),
          ]),
        ],
        verdicts: [atMost("CPU that reading usage adds", 100 * (read / unread - 1), 15, "%")],
      };
    }),
};

import { call, FIRST_CALLS, load, type Traffic } from "../load.ts";
import { measure, type Options, percentile, warmUp } from "../measure.ts";
import { atMost, figure } from "../report.ts";
import { startOncegate } from "../servers/oncegate.ts";
import { withServer } from "../servers/server.ts";
import { ORDER } from "../work.mjs";
import type { Case } from "./case.ts";

const MB = 2 ** 20;
/** Long enough for the largest body to be answered several times. */
const LEAST_SECONDS = 4;
const OTHER_CALLERS: Traffic = { ...FIRST_CALLS, connections: 8 };

/** An order of many small items, since the cost of JSON goes by its values more than by its bytes. */
function ordersOf(bytes: number): Traffic {
  const item = (index: number) => ({ sku: `SKU-${String(index).padStart(8, "0")}`, quantity: 1 });
  const items = Array.from({ length: bytes / (JSON.stringify(item(0)).length + 1) }, (_, index) => item(index));
  return { ...FIRST_CALLS, connections: 1, body: JSON.stringify({ ...ORDER, items }) };
}

/** The median time of one such call alone, and other callers' p99 while such calls come one after another. */
function sample(traffic: Traffic, options: Options) {
  const seconds = Math.max(options.seconds, LEAST_SECONDS);
  return withServer(startOncegate(), async (server) => {
    await warmUp(server, OTHER_CALLERS, options);
    await call(server, traffic);
    const alone = await measure(server, traffic, seconds);
    const [, others] = await Promise.all([traffic, OTHER_CALLERS].map((calls) => load(server, calls, seconds)));
    return { ms: alone.p50Ms, othersP99Ms: others?.p99Ms ?? Number.NaN };
  });
}

export const bodies: Case = {
  name: "bodies",
  title: "Large bodies, one at a time, beside 8 other callers",
  async run(options) {
    const sizes = [
      { name: "200 bytes", traffic: { ...FIRST_CALLS, connections: 1 } },
      { name: "100 KB", traffic: ordersOf(100 * 1024) },
      { name: "5 MB", traffic: ordersOf(5 * MB) },
    ].map((size) => ({ ...size, samples: [] as Awaited<ReturnType<typeof sample>>[] }));
    for (let round = 0; round < options.rounds; round++) {
      for (const { traffic, samples } of sizes) samples.push(await sample(traffic, options));
    }

    const rows = sizes.map(({ name, traffic, samples }) => {
      const ms = percentile(
        samples.map(({ ms }) => ms),
        50,
      );
      const othersP99Ms = percentile(
        samples.map(({ othersP99Ms }) => othersP99Ms),
        50,
      );
      return { name, ms, othersP99Ms, msPerMb: ms / (traffic.body.length / MB) };
    });
    const [, medium = Number.NaN, large = Number.NaN] = rows.map(({ msPerMb }) => msPerMb);
    return {
      table: [
        ["Body", "p50 ms", "ms per MB", "Others' p99 ms"],
        ...rows.map((row) => [row.name, figure(row.ms, 2), figure(row.msPerMb), figure(row.othersP99Ms, 2)]),
      ],
      // Linear is 1, give or take the caches; quadratic would be 50.
      verdicts: [atMost("Time per MB at 5 MB against 100 KB", large / medium, 1.5, "×")],
    };
  },
};

import { say } from "../../scripts/setup/shell.mjs";
import { FIRST_CALLS, replaysOf, type Traffic } from "../load.ts";
import { measure, medianSample, type Options, type Sample, warmUp } from "../measure.ts";
import { atLeast, figure, type Report } from "../report.ts";
import { type Server, withServer } from "../servers/server.ts";

export interface Case {
  name: string;
  title: string;
  run(options: Options): Promise<Report>;
}

export interface Contender {
  name: string;
  /** One round's measurement, on a server of its own. */
  sample(options: Options): Promise<Sample>;
  /** The least that the first contender's rate should be, as a multiple of this one's. */
  target?: number;
}

type TrafficFor = Traffic | ((server: Server) => Promise<Traffic>);

export const REPLAYS: TrafficFor = (server) => replaysOf(server, FIRST_CALLS);

/** The usual round: start a server, warm it up, and measure it. */
export function under(traffic: TrafficFor, start: () => Promise<Server>): Contender["sample"] {
  return (options) =>
    withServer(start(), async (server) => {
      const calls = typeof traffic === "function" ? await traffic(server) : traffic;
      await warmUp(server, calls, options);
      return measure(server, calls, options.seconds);
    });
}

/**
 * Measures the contenders in turn, round after round, so that a slow spell of the machine falls on all of them. The
 * first is the one that is judged. `medians` are in the contenders' order.
 */
export async function compare<const Contenders extends Contender[]>(
  contenders: Contenders,
  options: Options,
): Promise<Report & { medians: { [Index in keyof Contenders]: Sample } }> {
  const entries = contenders.map((contender) => ({ ...contender, samples: [] as Sample[] }));
  for (let round = 1; round <= options.rounds; round++) {
    for (const { name, sample, samples } of entries) {
      const result = await sample(options);
      say(`  round ${round}, ${name}: ${figure(result.perSecond)} a second`);
      samples.push(result);
    }
  }

  const results = entries.map((entry) => ({ ...entry, median: medianSample(entry.samples) }));
  const ratioTo = ({ perSecond }: Sample) => (results[0]?.median.perSecond ?? Number.NaN) / perSecond;
  const rows = results.map(({ name, median, samples }) => {
    const rates = samples.map(({ perSecond }) => perSecond);
    return [
      name,
      figure(median.perSecond),
      `${figure(Math.min(...rates))} to ${figure(Math.max(...rates))}`,
      figure(median.p50Ms, 2),
      figure(median.p99Ms, 2),
      figure(median.serverMicros),
      figure(median.storesMicros),
      `${figure(ratioTo(median), 2)}×`,
    ];
  });

  return {
    table: [
      ["", "Per second", "Range", "p50 ms", "p99 ms", "Server CPU µs", "Stores' CPU µs", "First ÷ this"],
      ...rows,
    ],
    verdicts: results.flatMap(({ name, median, target }) =>
      target ? [atLeast(`Rate against "${name}"`, ratioTo(median), target, "×")] : [],
    ),
    medians: results.map(({ median }) => median) as { [Index in keyof Contenders]: Sample },
  };
}

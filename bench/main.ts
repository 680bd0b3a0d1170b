import { availableParallelism, cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { main, SetupError } from "../scripts/setup/shell.mjs";
import { bodies } from "./cases/bodies.ts";
import type { Case } from "./cases/case.ts";
import { allowance, monthTurn } from "./cases/credit.ts";
import { dashboard } from "./cases/dashboard.ts";
import { start, sweeping } from "./cases/large-store.ts";
import { metered } from "./cases/meters.ts";
import { neighbours } from "./cases/neighbours.ts";
import {
  firstCall,
  hundredCustomers,
  jobs,
  oneClient,
  postgres,
  replay,
  upstreamGet,
  upstreamPost,
} from "./cases/peers.ts";
import { soak } from "./cases/soak.ts";
import { storage } from "./cases/storage.ts";
import { streams } from "./cases/streams.ts";
import { transfers } from "./cases/transfers.ts";
import { customers, priced, redis } from "./cases/variants.ts";
import type { Options } from "./measure.ts";
import { figure, render } from "./report.ts";

const DEFAULT_CASES = [firstCall, replay];
const CASES = [
  ...DEFAULT_CASES,
  ...[hundredCustomers, upstreamPost, upstreamGet, priced, customers, redis, postgres, oneClient, bodies, jobs],
  ...[metered, streams, ...transfers],
  ...[allowance, monthTurn, storage],
  // These share the large store, and sweeping it comes last because that removes its rare rows.
  ...[start, dashboard, sweeping],
  neighbours,
  soak,
];

const FLAGS = {
  rounds: { type: "string", default: "3" },
  seconds: { type: "string", default: "5" },
  "warm-up": { type: "string", default: "3" },
  rows: { type: "string", default: "2000000" },
  "soak-seconds": { type: "string", default: "600" },
  only: { type: "string", default: "" },
} as const;

const USAGE = [
  `Usage: npm run bench -- [all | CASE…] ${Object.entries(FLAGS)
    .map(([name, flag]) => `[--${name} ${flag.default || "NAME,…"}]`)
    .join(" ")}`,
  ...CASES.map(({ name, title }) => `  ${name.padEnd(16)} ${title}`),
].join("\n");

function readCommandLine(): { cases: Case[]; options: Options } {
  const { values, positionals } = parseArgs({ options: FLAGS, allowPositionals: true });
  const whole = (name: keyof typeof FLAGS, least = 1) => {
    const value = Number(values[name]);
    if (!Number.isInteger(value) || value < least) throw new Error(`--${name} takes a whole number from ${least}.`);
    return value;
  };
  const unknown = positionals.find((asked) => asked !== "all" && !CASES.some(({ name }) => name === asked));
  if (unknown) throw new Error(`There is no case "${unknown}".`);

  const asked = CASES.filter(({ name }) => positionals.includes(name) || positionals.includes("all"));
  return {
    cases: asked.length > 0 ? asked : DEFAULT_CASES,
    options: {
      rounds: whole("rounds"),
      seconds: whole("seconds"),
      warmUp: whole("warm-up", 0),
      rows: whole("rows"),
      soakSeconds: whole("soak-seconds"),
      only: values.only.split(",").filter(Boolean),
    },
  };
}

async function runCases({ cases, options }: ReturnType<typeof readCommandLine>): Promise<void> {
  const machine = `${availableParallelism()} cores (${cpus()[0]?.model}), ${figure(totalmem() / 2 ** 30)} GiB`;
  console.log(`${machine}, ${process.platform} ${process.arch}, Node ${process.version}.`);
  console.log(`Medians of ${options.rounds} × ${options.seconds} s, each after ${options.warmUp} s of warm-up.`);

  for (const { name, title, run } of cases) {
    console.log(`\n## ${title} (\`${name}\`)\n`);
    try {
      console.log(render(await run(options)));
    } catch (error) {
      // A failed check voids its own case, and an hour of other cases can still stand.
      console.log(`FAILED: ${error instanceof Error ? error.message : error}`);
      process.exitCode = 1;
    }
  }
}

function readOrExplain(): ReturnType<typeof readCommandLine> {
  try {
    return readCommandLine();
  } catch (error) {
    throw new SetupError(`${(error as Error).message}\n${USAGE}`);
  }
}

if (process.argv.includes("--help")) console.log(USAGE);
else await main(() => runCases(readOrExplain()));

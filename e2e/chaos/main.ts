import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { figure, render } from "../../bench/report.ts";
import { main, SetupError } from "../../scripts/setup/shell.mjs";
import { runChaos } from "./run.ts";

const DATABASES = ["sqlite", "postgres"];
const NUMBERS = ["seed", "seconds", "operations", "kills"];
const USAGE = `Usage: npm run chaos -- [--database sqlite|postgres] [--seed N] [--seconds N] [--operations N] [--kills N]
Faults go on until all the amounts given are reached. By default: both databases in turn, a random seed, 30 seconds.`;

function readCommandLine() {
  const options = Object.fromEntries(["database", ...NUMBERS].map((name) => [name, { type: "string" }]));
  const { database, help, ...given } = parseArgs({ options: { ...options, help: { type: "boolean" } } }).values;
  if (database !== undefined && !DATABASES.includes(database)) throw new Error("--database is sqlite or postgres.");
  const numbers = {};
  for (const [name, text] of Object.entries(given)) {
    if (!/^\d{1,9}$/.test(text)) throw new Error(`--${name} takes a whole number.`);
    numbers[name] = Number(text);
  }
  const { seed = randomInt(1e9), ...amounts } = numbers;
  const length = Object.values(amounts).some((amount) => amount > 0) ? amounts : { seconds: 30 };
  return { help, databases: database ? [database] : DATABASES, seed, length };
}

function print({ counts, checks }) {
  const happened = Object.entries(counts).map(([name, count]) => [name, figure(count)]);
  const found = checks.map(({ name, checked, violations }) => [name, figure(checked), figure(violations.length)]);
  const examples = checks.flatMap(({ name, violations }) => violations.slice(0, 3).map((text) => `${name}: ${text}`));
  console.log(render({ table: [["What happened", "Count"], ...happened], verdicts: [] }));
  console.log(render({ table: [["Check", "Checked", "Violations"], ...found], verdicts: examples }));
}

await main(async () => {
  let asked;
  try {
    asked = readCommandLine();
  } catch (error) {
    throw new SetupError(`${error.message}\n${USAGE}`);
  }
  if (asked.help) return console.log(USAGE);

  // A node that is paused would otherwise outlive the run.
  const interrupted = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve)).then(() => null);

  for (const database of asked.databases) {
    const { seed, length } = asked;
    const began = performance.now();
    const elapsed = () => `${figure((performance.now() - began) / 1000)} s`;
    console.log(`\n## ${database}, seed ${seed}\n`);
    const onProgress = (text) => console.error(`${elapsed()}: ${text}`);
    const outcome = await runChaos({ database, seed, ...length, onProgress, interrupted });
    if (!outcome) process.exit(130);
    print(outcome);
    const broken = outcome.checks.some(({ violations }) => violations.length > 0);
    console.log(`${broken ? "A promise was BROKEN" : "Every promise held"} (${elapsed()}).`);
    if (broken) process.exitCode = 1;
  }
});

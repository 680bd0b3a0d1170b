// `npm run build [-- server | types | dashboard …]`: every step by default, and only those that are stale.
import { install } from "./setup/install.mjs";
import { main, SetupError } from "./setup/shell.mjs";
import { build, STEPS } from "./setup/steps.mjs";

await main(async () => {
  const steps = /** @type {import("./setup/steps.mjs").StepName[]} */ (Object.keys(STEPS));
  const asked = process.argv.slice(2);
  const unknown = asked.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown) throw new SetupError(`There is no build step "${unknown}". The steps are ${steps.join(", ")}.`);

  await install();
  await build(steps.filter((name) => asked.length === 0 || asked.includes(name)));
});

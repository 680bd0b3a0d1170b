// `npm test`: sets up everything that the tests need, then runs Vitest and Playwright.
// With arguments, as in `npm test -- lib/base/limits`, it runs Vitest alone with them.
import { install } from "./setup/install.mjs";
import { main, runTool } from "./setup/shell.mjs";
import { build } from "./setup/steps.mjs";

await main(async () => {
  const args = process.argv.slice(2);
  /** @type {import("./setup/shell.mjs").RunOptions} */
  const options = { stdio: "inherit", env: { NODE_ENV: "test" } };

  await install();
  await runTool("jiti", ["scripts/services/install.ts"]);
  await build(["server", "types", "dashboard"]);
  await runTool("vitest", ["run", ...args], options);
  if (args.length === 0) await runTool("playwright", ["test"], options);
});

// `npm run chaos -- ARGS`: does any missing install and build, then runs e2e/chaos/main.ts.
import { install } from "./setup/install.mjs";
import { main, runTool } from "./setup/shell.mjs";
import { build } from "./setup/steps.mjs";

await main(async () => {
  await install();
  await build(["server"]);
  await runTool("jiti", ["e2e/chaos/main.ts", ...process.argv.slice(2)], { stdio: "inherit" });
});

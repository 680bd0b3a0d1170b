// `npm run bench -- ARGS`: does any missing install and build, then runs bench/main.ts.
import { install, installPeers } from "./setup/install.mjs";
import { main, runTool } from "./setup/shell.mjs";
import { build } from "./setup/steps.mjs";

await main(async () => {
  await install();
  await installPeers();
  await build(["server", "dashboard"]);
  await runTool("jiti", ["bench/main.ts", ...process.argv.slice(2)], { stdio: "inherit" });
});

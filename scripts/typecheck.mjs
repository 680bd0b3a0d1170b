// `npm run typecheck`: the sources with their tests and scripts, then the benchmark's peers against their own packages.
import { install, installPeers } from "./setup/install.mjs";
import { main, runTool } from "./setup/shell.mjs";

await main(async () => {
  await install();
  await runTool("tsc", ["--project", "tsconfig.all.json"], { stdio: "inherit" });
  await installPeers();
  await runTool("tsc", ["--project", "bench/peers"], { stdio: "inherit" });
});

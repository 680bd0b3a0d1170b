// `npm start -- ARGS`: does any missing install and build, then becomes `oncegate ARGS`.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { resolvePaths } from "./setup/arguments.mjs";
import { install } from "./setup/install.mjs";
import { main, root } from "./setup/shell.mjs";
import { build } from "./setup/steps.mjs";

await main(async () => {
  await install();
  await build(["server", "dashboard"]);
});

const cli = join(root, "dist", "oncegate.js");
const startedByNpm = process.env.npm_lifecycle_script?.includes("scripts/start.mjs");
const calledFrom = (startedByNpm && process.env.INIT_CWD) || process.cwd();

// The CLI runs in this process, so that signals reach it and its exit code is ours.
process.argv = [process.execPath, cli, ...resolvePaths(process.argv.slice(2), calledFrom)];
await import(pathToFileURL(cli).href);

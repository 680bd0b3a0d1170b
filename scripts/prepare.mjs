// npm runs `prepare` when another project installs this one from git or from a folder, and that needs a build.
// It also runs it for an install in the checkout itself, which needs none. Only npm's own project tells them apart.
import { realpathSync } from "node:fs";
import { root } from "./setup/shell.mjs";

const project = process.env.npm_config_local_prefix;
if (project && realpathSync(project) !== realpathSync(root)) await import("./build.mjs");

// Installs the checkout's dependencies if any are missing.
import { install } from "./setup/install.mjs";
import { main } from "./setup/shell.mjs";

await main(install);

// Installs the programs that the tests need, before the build, so that a missing one is reported at once.
import { main } from "../setup/shell.mjs";
import { CHROMIUM } from "./chromium.ts";
import { NGINX } from "./nginx.ts";
import { POSTGRES } from "./postgres.ts";
import { ensureProgram } from "./programs.ts";
import { PYTHON } from "./python.ts";
import { REDIS } from "./redis.ts";

await main(async () => {
  await ensureProgram(REDIS);
  await ensureProgram(POSTGRES);
  await ensureProgram(NGINX);
  await ensureProgram(PYTHON);
  if (!process.env.CHROMIUM_PATH) await ensureProgram(CHROMIUM);
});

// Installs the programs that the tests need, before the build, so that a missing one is reported at once.
import { main } from "../setup/shell.mjs";
import { OPENSSL } from "./certificates.ts";
import { CHROMIUM } from "./chromium.ts";
import { NGINX } from "./nginx.ts";
import { PGBOUNCER } from "./pgbouncer.ts";
import { POSTGRES } from "./postgres.ts";
import { ensureProgram } from "./programs.ts";
import { PYTHON } from "./python.ts";
import { REDIS } from "./redis.ts";

await main(async () => {
  for (const program of [REDIS, POSTGRES, PGBOUNCER, NGINX, PYTHON, OPENSSL]) await ensureProgram(program);
  if (!process.env.CHROMIUM_PATH) await ensureProgram(CHROMIUM);
});

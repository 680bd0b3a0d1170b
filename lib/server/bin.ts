#!/usr/bin/env node
import { existsSync, readFileSync } from "node:fs";
import { setDefaultAutoSelectFamilyAttemptTimeout } from "node:net";
import { parse } from "dotenv";
import { SetupError } from "../base/config/resolve.ts";
import { ADDRESS_ATTEMPT_MS } from "../base/http/connect.ts";
import { StoreError } from "../store/protocol.ts";
import { createProgram } from "./cli/program.ts";

// For every connection of this process: to databases, webhook receivers and `authenticate` too.
setDefaultAutoSelectFamilyAttemptTimeout(ADDRESS_ATTEMPT_MS);

try {
  const dotenv = existsSync(".env") ? parse(readFileSync(".env")) : {};
  for (const [name, value] of Object.entries(dotenv)) if (value !== "") process.env[name] ??= value;
  await createProgram().parseAsync();
} catch (error) {
  console.error(error instanceof SetupError || error instanceof StoreError ? `oncegate: ${error.message}` : error);
  process.exitCode = 1;
}
// A config's own timers and sockets must not keep a finished command alive.
process.stdout.write("", () => process.exit());

import { readFileSync } from "node:fs";
import { Command } from "commander";
import { packagePath } from "../../base/util/package.ts";
import { addBackup } from "./backup.ts";
import { addCheck } from "./check.ts";
import { addCompact } from "./compact.ts";
import { addCopy } from "./copy.ts";
import { addDemo } from "./demo.ts";
import { addInit } from "./init.ts";
import { addKeys } from "./keys.ts";
import { addServe } from "./serve.ts";
import { addUsers } from "./users.ts";

const ENVIRONMENT = `
Environment, also read from .env:
  DATABASE_URL           PostgreSQL for the tables, in place of SQLite
  REDIS_URL              Redis for the rate-limit counters
  ONCEGATE_REDIS_PREFIX  starts every Redis key (default: oncegate:)
  ONCEGATE_ADMIN_TOKEN   an admin token for the ops API
  LOG_LEVEL              info by default; debug logs every request`;

export function createProgram(): Command {
  const { description, version } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const program = new Command("oncegate")
    .description(`${description}\n\nWith no command, it serves the config's APIs, the dashboard and the ops API.`)
    .version(version)
    .enablePositionalOptions()
    .helpCommand(true)
    .showHelpAfterError("Add --help to see what it takes.")
    .addHelpText("after", ENVIRONMENT)
    // Otherwise `oncegate --data x check` would quietly check another store.
    .hook("preSubcommand", (root, command) => {
      const early = root.options.find((option) => root.getOptionValueSource(option.attributeName()) === "cli");
      if (early) root.error(`error: put ${early.long} after "${command.name()}"`);
    });
  for (const add of [addDemo, addInit, addKeys, addUsers, addBackup, addCompact, addCopy, addCheck]) add(program);
  // Commands inherit the settings that the program has when they are added, so this one comes last.
  addServe(program);
  return program;
}

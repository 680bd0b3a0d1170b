import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { SetupError } from "../../base/config/resolve.ts";
import { MIB } from "../../base/util/units.ts";
import { SQLITE_FILE } from "../../store/location.ts";
import { existingStore, type StoreFlags, withStoreFlags } from "./flags.ts";

export function addBackup(program: Command): void {
  withStoreFlags(program.command("backup"))
    .description("write a consistent copy of the SQLite store, also while a server runs")
    .argument("<file>", "the file to write")
    .action(async (name: string, flags: StoreFlags) => {
      const location = existingStore(flags);
      if (location.dialect !== "sqlite") throw new SetupError("DATABASE_URL is set. Back PostgreSQL up with pg_dump.");
      const file = resolve(name);
      if (existsSync(file))
        throw new SetupError(`${file} exists already, and a backup never overwrites. Name another.`);

      // A backup that was cut short must not look like one.
      const partial = `${file}.${process.pid}.partial`;
      const { backUp } = await import("../../../db/drivers/sqlite-tools.ts");
      process.umask(0o077);
      try {
        backUp(location.file, partial);
        renameSync(partial, file);
      } catch (error) {
        rmSync(partial, { force: true });
        throw new SetupError(`The backup to ${file} failed: ${(error as Error).message}.`);
      }
      const size = (statSync(file).size / MIB).toFixed(1);
      console.log(`Wrote ${file} (${size} MB). To restore it, put it in an empty data folder as ${SQLITE_FILE}.`);
    });
}

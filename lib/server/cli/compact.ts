import { statSync } from "node:fs";
import type { Command } from "commander";
import { SetupError } from "../../base/config/resolve.ts";
import { MIB } from "../../base/util/units.ts";
import { openLocated } from "../start.ts";
import { existingStore, type StoreFlags, withStoreFlags } from "./flags.ts";

export function addCompact(program: Command): void {
  withStoreFlags(program.command("compact"))
    .description("rewrite a stopped node's SQLite file without its free space, where deleted text may remain")
    .action(async (flags: StoreFlags) => {
      const location = existingStore(flags);
      if (location.dialect !== "sqlite") throw new SetupError("DATABASE_URL is set. On PostgreSQL, run VACUUM FULL.");
      const size = () => `${(statSync(location.file).size / MIB).toFixed(1)} MB`;
      const before = size();
      // As a server would, so that it is refused beside one, whose calls would fail for as long as this takes.
      const store = await openLocated(location, { serving: true, progress: console.error });
      try {
        await store.write.compactFile({ maxBytes: Number.POSITIVE_INFINITY });
        await store.write.emptyLog();
      } finally {
        await store.close();
      }
      console.log(`Compacted ${location.file} from ${before} to ${size()}.`);
    });
}

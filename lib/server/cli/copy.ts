import type { Command } from "commander";
import { connect, type Location } from "../../../db/connection.ts";
import { copyTables, type Progress } from "../../../db/copy.ts";
import { migrate } from "../../../db/migrate.ts";
import { SetupError } from "../../base/config/resolve.ts";
import { describeLocation } from "../../store/location.ts";
import { rootCause } from "../../store/protocol.ts";
import { openLocated } from "../start.ts";
import { checkStore } from "./check.ts";
import { existingStore, type StoreFlags, withStoreFlags } from "./flags.ts";

export function addCopy(program: Command): void {
  withStoreFlags(program.command("copy"))
    .description("copy a stopped node's SQLite store into an empty PostgreSQL database, and check it")
    .requiredOption("--to <url>", "the database, as postgres://user:password@host/name")
    .action(async ({ to, data }: StoreFlags & { to: string }) => {
      if (!/^postgres(ql)?:\/\//.test(to)) throw new SetupError("--to must start with postgres://.");
      const target: Location = { dialect: "postgres", url: to };
      // DATABASE_URL may well name the target already.
      await copy(existingStore({ data, databaseUrl: null }), target);
      await checkStore(target);
      console.log(`Copied to ${describeLocation(target)}. Set DATABASE_URL to it, and start the nodes.`);
    });
}

async function copy(from: Location, to: Location): Promise<void> {
  // Opening it brings it to this release's format, or refuses a newer one.
  await (await openLocated(from)).close();
  const { openAlone } = await import("../../../db/drivers/sqlite-tools.ts");
  const source = from.dialect === "sqlite" ? openAlone(from.file) : undefined;
  if (!source)
    throw new SetupError("The store is in use. Stop the server first, or calls made meanwhile would be left behind.");

  const target = await connect(to, "write");
  try {
    await migrate(target);
    await copyTables(source, target, reportProgress());
  } catch (error) {
    throw new SetupError(`Nothing was copied to ${describeLocation(to)}: ${rootCause(error)}.`);
  } finally {
    source.close();
    await target.close();
  }
}

function reportProgress(): Progress {
  let lastAt = performance.now();
  return (table, copied, total) => {
    if (copied < total && performance.now() - lastAt < 1000) return;
    lastAt = performance.now();
    console.log(`  ${table}: ${copied.toLocaleString("en")} of ${total.toLocaleString("en")} rows`);
  };
}

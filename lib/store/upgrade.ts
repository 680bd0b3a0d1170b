import { type Connection, connect, type Location } from "../../db/connection.ts";
import { formatsOf, migrate, type Progress } from "../../db/migrate.ts";

/** A writing connection to a store that has this release's format, to which it is brought if need be. */
export async function connectUpgraded(location: Location, progress?: Progress): Promise<Connection> {
  if (location.dialect === "sqlite") {
    const { isOlderAndInUse } = await import("../../db/drivers/sqlite-tools.ts");
    // Or any command of this release, `check` say, would put a running server of the last one out of service.
    if (isOlderAndInUse(location.file, formatsOf("sqlite").length)) {
      throw new Error(
        "it must be upgraded, and another program has it open. Stop the earlier release's server, and any tool that " +
          "keeps the file open, and try again",
      );
    }
  }
  const connection = await connect(location, "write");
  await migrate(connection, progress).catch(async (error) => {
    await connection.close();
    throw error;
  });
  return connection;
}

import { dirname, join } from "node:path";
import type { Location } from "../../db/connection.ts";
import { SetupError } from "../base/config/resolve.ts";

const LOCK_FILE = "server.lock";

type Locks = Map<string, { holders: number; file: { close(): unknown } }>;

// On the global object, because a framework that reloads modules starts a new gateway while the old one is still open.
const shared = globalThis as { oncegateFolderLocks?: Locks };

/**
 * Keeps other processes from serving calls on this SQLite store, and returns the way to let go. Each would count rate
 * limits by itself. The lock is the operating system's, so it ends with the process however that ends.
 */
export async function lockFolder(location: Location): Promise<() => void> {
  if (location.dialect !== "sqlite") return () => {};
  const { openAlone } = await import("../../db/drivers/sqlite-tools.ts");
  const folder = dirname(location.file);
  shared.oncegateFolderLocks ??= new Map();
  const locks = shared.oncegateFolderLocks;
  const file = locks.get(folder)?.file ?? openAlone(join(folder, LOCK_FILE));
  if (!file) {
    throw new SetupError(
      `Another Oncegate server is using the data folder ${folder}. Stop it, or give this one a folder of its own ` +
        "with --data. To run several nodes, set DATABASE_URL and REDIS_URL.",
    );
  }

  const lock = locks.get(folder) ?? { holders: 0, file };
  locks.set(folder, lock);
  lock.holders++;
  let held = true;
  return () => {
    if (held && --lock.holders === 0) {
      locks.delete(folder);
      file.close();
    }
    held = false;
  };
}

import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Location } from "../../db/connection.ts";
import { SetupError } from "../base/config/resolve.ts";

export const SQLITE_FILE = "oncegate.db";

/** Where the tables are: in PostgreSQL if there is a URL, else in the data folder, which is made if need be. */
export function locate({ data, databaseUrl }: { data: string; databaseUrl: string | null }, create = true): Location {
  if (databaseUrl) {
    if (/^postgres(ql)?:\/\//.test(databaseUrl)) return { dialect: "postgres", url: databaseUrl };
    throw new SetupError("DATABASE_URL must start with postgres://. Leave it unset to use SQLite in the data folder.");
  }
  const folder = resolve(data);
  if (create) prepare(folder);
  return { dialect: "sqlite", file: join(folder, SQLITE_FILE) };
}

function prepare(folder: string): void {
  try {
    makeFolder(folder);
    accessSync(`${folder}/`, constants.W_OK);
  } catch (error) {
    const { message } = error as Error;
    throw new SetupError(`The data folder ${folder} cannot be written to (${message}). Choose another with --data.`);
  }
}

/** Not `recursive: true`, which spins for ever where a file system answers ENOENT, as /proc does. */
function makeFolder(folder: string): void {
  if (!existsSync(dirname(folder))) makeFolder(dirname(folder));
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    if (!existsSync(folder)) throw error;
  }
}

/** Without the password. */
export function describeLocation(location: Location): string {
  if (location.dialect === "sqlite") return location.file;
  return `PostgreSQL at ${location.url.replace(/^\w+:\/\/(.*@)?/, "").replace(/\?.*/, "")}`;
}

import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Location } from "../../../db/connection.ts";
import { SetupError } from "../../base/config/resolve.ts";
import { resolveOptions } from "../../runtime/options.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { locate } from "../../store/location.ts";
import { startRuntime } from "../start.ts";
import { stopRuntime } from "../stop.ts";
import { type ConfigFlags, DEFAULT_CONFIG, loadConfig } from "./load-config.ts";

export interface StoreFlags {
  data?: string;
}

export interface AddressFlags {
  host: string;
  port: number;
}

export function parsePort(text: string): number {
  if (/^\s*\d{1,5}\s*$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected a port number from 0 to 65535.");
}

export const withStoreFlags = (command: Command) =>
  command.option("--data <folder>", "where SQLite keeps its files (env: ONCEGATE_DATA, default: .oncegate)");

export const withConfigFlags = (command: Command) =>
  withStoreFlags(command)
    .option("--config <file>", `a .ts or .mjs config (default: ${DEFAULT_CONFIG})`)
    .addOption(new Option("--upstream <url>", "stand in front of this backend, with no config").conflicts("config"));

export const withAddressFlags = (command: Command) =>
  command
    .addOption(new Option("--port <port>", "the port to listen on").env("PORT").default(3000).argParser(parsePort))
    .addOption(new Option("--host <host>", "the address to listen on").env("HOST").default("127.0.0.1"));

/** For commands that work on a store that is there. A wrong folder must not look like an empty store. */
export function existingStore({ data, databaseUrl }: StoreFlags & { databaseUrl?: null }): Location {
  const location = locate(resolveOptions({ data, databaseUrl, singleNode: true }), false);
  if (location.dialect === "postgres" || existsSync(location.file)) return location;
  throw new SetupError(`There is no store at ${location.file}. Name the data folder with --data.`);
}

/** For commands that need the config as well as the store. They can run beside a server, and start no work. */
export async function withRuntime<Result>(flags: ConfigFlags & StoreFlags, use: (runtime: Runtime) => Promise<Result>) {
  const options = { data: flags.data, redisUrl: null, singleNode: true, background: false };
  const runtime = await startRuntime(await loadConfig(flags), options);
  return use(runtime).finally(() => stopRuntime(runtime));
}

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Config, resolveConfig, SetupError } from "../../base/config/resolve.ts";
import { packagePath } from "../../base/util/package.ts";

export const DEFAULT_CONFIG = "oncegate.config.ts";

export interface ConfigFlags {
  config?: string;
  upstream?: string;
  timeout?: string;
  maxBody?: string;
}

export async function loadConfig({ config, upstream, timeout, maxBody }: ConfigFlags): Promise<Config> {
  if (upstream !== undefined) {
    const plans = { default: { pools: { standard: { limit: 6000 }, write: { limit: 1200 } } } };
    const api = { name: "default", mount: "/", upstream, timeout, maxBody, plans };
    return resolveConfig(
      { apis: [api], trial: true },
      "The command line",
      (path) => `--${path[2] === "maxBody" ? "max-body" : String(path[2])}`,
    );
  }
  if (timeout ?? maxBody)
    throw new SetupError("--timeout and --max-body go with --upstream. In a config, set timeout and maxBody.");

  const file = resolve(config ?? DEFAULT_CONFIG);
  if (!existsSync(file)) {
    throw new SetupError(
      `There is no config at ${file}. Write one with "oncegate init", or start with --upstream URL.`,
    );
  }
  return resolveConfig(await importDefault(file), file);
}

async function importDefault(file: string): Promise<unknown> {
  const { createJiti } = await import("jiti");
  // The alias lets a config import "oncegate" from a folder that has no node_modules, as under npx.
  const jiti = createJiti(import.meta.url, { alias: { oncegate: packagePath("dist", "index.js") } });
  try {
    return await jiti.import(file, { default: true });
  } catch (error) {
    const { message = String(error), stack = "" } = error as Error;
    const line = stack.split("\n").find((line) => line.includes(`${file}:`) && !message.includes(line));
    throw new SetupError(`${file} could not be loaded: ${message}${line ? `\n${line}` : ""}`);
  }
}

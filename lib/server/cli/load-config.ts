import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ModuleCache } from "jiti";
import { type Config, resolveConfig, SetupError } from "../../base/config/resolve.ts";
import { packagePath } from "../../base/util/package.ts";

export const DEFAULT_CONFIG = "oncegate.config.ts";

export interface ConfigFlags {
  config?: string;
  upstream?: string;
  timeout?: string;
  maxBody?: string;
}

/** The config's file, or null if the flags stand in for one. */
export function configPath({ config, upstream, timeout, maxBody }: ConfigFlags): string | null {
  if (upstream !== undefined) return null;
  if (timeout ?? maxBody)
    throw new SetupError("--timeout and --max-body go with --upstream. In a config, set timeout and maxBody.");
  return resolve(config ?? DEFAULT_CONFIG);
}

export async function loadConfig(flags: ConfigFlags): Promise<Config> {
  const file = configPath(flags);
  if (file) return importConfig(file);
  const { upstream, timeout, maxBody } = flags;
  const plans = { default: { listed: true, pools: { standard: { limit: 6000 }, write: { limit: 1200 } } } };
  const api = { name: "default", mount: "/", upstream, timeout, maxBody, plans };
  return resolveConfig(
    { apis: [api], trial: true },
    "The command line",
    (path) => `--${path[2] === "maxBody" ? "max-body" : String(path[2])}`,
  );
}

/** `cache` gets the modules that had to be transpiled. */
export async function importConfig(file: string, cache: ModuleCache = {}): Promise<Config> {
  if (!existsSync(file)) {
    throw new SetupError(
      `There is no config at ${file}. Write one with "oncegate init", or start with --upstream URL.`,
    );
  }
  return resolveConfig(await importDefault(file, cache), file);
}

async function importDefault(file: string, cache: ModuleCache): Promise<unknown> {
  const { createJiti } = await import("jiti");
  // The alias lets a config import "oncegate" from a folder that has no node_modules, as under npx.
  const jiti = createJiti(import.meta.url, { alias: { oncegate: packagePath("dist", "index.js") } });
  try {
    const exported = await jiti.evalModule(readFileSync(file, "utf8"), {
      id: file,
      filename: file,
      async: true,
      cache,
    });
    return (exported as { default?: unknown } | null)?.default ?? exported;
  } catch (error) {
    const { message = String(error), stack = "" } = (error ?? {}) as Error;
    const line = stack.split("\n").find((line) => line.includes(file) && /:\d+/.test(line) && !message.includes(line));
    throw new SetupError(`${file} could not be loaded: ${message}${line ? `\n${line}` : ""}`);
  }
}

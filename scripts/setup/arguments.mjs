import { resolve } from "node:path";

/** The options whose value is a path. */
const TAKES_PATH = new Set(["--config", "--data"]);

/**
 * Resolves the paths on a command line from `folder`. npm runs scripts in the checkout, wherever it was called from.
 * @param {string[]} args
 * @param {string} folder
 */
export function resolvePaths(args, folder) {
  return args.map((arg, index) => {
    const [, option = "", value = ""] = /^(--[a-z]+)=(.+)$/s.exec(arg) ?? [];
    if (TAKES_PATH.has(option)) return `${option}=${resolve(folder, value)}`;

    const isPath = TAKES_PATH.has(args[index - 1] ?? "") || (index === 1 && args[0] === "backup");
    return isPath && arg !== "" && !arg.startsWith("-") ? resolve(folder, arg) : arg;
  });
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

/** The checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/** A failure whose message says all there is to say, so it is shown without a stack trace. */
export class SetupError extends Error {}

/**
 * Progress goes to stderr, because stdout belongs to the command that is being prepared for.
 * @param {string} message
 */
export function say(message) {
  process.stderr.write(`${message}\n`);
}

/**
 * `env` adds to this process's environment.
 * @typedef {Pick<import("node:child_process").SpawnOptions, "cwd" | "stdio"> & { env?: Record<string, string> }} RunOptions
 */

/**
 * Runs a program to its end, by default in the checkout and with its output on stderr.
 * @param {string} command
 * @param {string[]} args
 * @param {RunOptions} [options]
 */
export async function run(command, args, { env, ...options } = {}) {
  const child = spawn(command, args, {
    cwd: root,
    stdio: ["ignore", 2, 2],
    ...options,
    env: { ...process.env, ...env },
  });
  // A supervisor signals only this process. Pass it on, then die of it as we would have without a listener.
  /** @param {NodeJS.Signals} signal */
  const terminate = (signal) => {
    child.kill(signal);
    process.kill(process.pid, signal);
  };
  process.once("SIGTERM", terminate);
  try {
    const [code, signal] = await once(child, "exit");
    if (code !== 0)
      throw new SetupError(`\`${[command, ...args].join(" ")}\` failed (${signal ?? `exit code ${code}`}).`);
  } finally {
    process.off("SIGTERM", terminate);
  }
}

/**
 * Runs a program that one of the checkout's packages provides.
 * @param {string} name
 * @param {string[]} args
 * @param {RunOptions} [options]
 */
export function runTool(name, args, options) {
  return run(`node_modules/.bin/${name}`, args, options);
}

/**
 * Runs a script's body, and ends the process with one line if it throws a `SetupError`.
 * @param {() => Promise<void>} body
 */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(error.message);
    process.exit(1);
  }
}

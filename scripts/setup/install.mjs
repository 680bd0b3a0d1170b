import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { withLock } from "./lock.mjs";
import { root, run, SetupError, say } from "./shell.mjs";

/** @typedef {Record<string, { version?: string, optional?: boolean }>} Packages */

/** Installs whatever the checkout lacks, and costs a few milliseconds if it lacks nothing. */
export async function install() {
  requireSupportedNode();
  await installPackages(root, "Installing dependencies (up to 3 minutes, if SQLite has to be compiled)…");
  if (sqliteLoads()) return;
  await withLock("install", async () => {
    if (sqliteLoads()) return;
    say(`Building SQLite for Node ${process.version} (up to 2 minutes)…`);
    await run("npm", ["rebuild", "better-sqlite3", "--ignore-scripts=false"]);
  });
}

/** Installs the stacks that the benchmark compares with. */
export function installPeers() {
  return installPackages(join(root, "bench", "peers"), "Installing the benchmark's peers (about 20 seconds)…");
}

/**
 * Makes `node_modules` in `folder` match its lock file.
 * @param {string} folder
 * @param {string} notice Said if there is anything to do.
 */
async function installPackages(folder, notice) {
  // npm writes this record last, so an interrupted install has none.
  const record = join(folder, "node_modules", ".package-lock.json");
  const isCurrent = () =>
    existsSync(record) && satisfies(readPackages(record), readPackages(join(folder, "package-lock.json")));

  if (isCurrent()) return;
  await withLock("install", async () => {
    if (isCurrent()) return;
    say(notice);
    // `npm ci` starts by deleting everything, from under any running server, so an update is made in place.
    const command = existsSync(record) ? ["install", "--no-save"] : ["ci"];
    // The build needs the development dependencies, which NODE_ENV=production would leave out.
    await run("npm", [...command, "--include=dev", "--no-audit", "--no-fund"], { cwd: folder });
  });
}

/**
 * Optional packages are other platforms' binaries, and the entry named "" is the project itself.
 * @param {Packages} installed
 * @param {Packages} wanted
 */
export function satisfies(installed, wanted) {
  return Object.entries(wanted).every(
    ([path, { version, optional }]) =>
      path === "" || (installed[path] ? installed[path].version === version : optional),
  );
}

/**
 * @param {string} lockFile
 * @returns {Packages}
 */
function readPackages(lockFile) {
  return JSON.parse(readFileSync(lockFile, "utf8")).packages;
}

/** False after a change of Node version, or an install that ran no scripts. */
function sqliteLoads() {
  try {
    const Database = createRequire(import.meta.url)("better-sqlite3");
    new Database(":memory:").close();
    return true;
  } catch {
    return false;
  }
}

function requireSupportedNode() {
  const minimum = JSON.parse(readFileSync(join(root, "package.json"), "utf8")).engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(minimum, "en", { numeric: true }) < 0) {
    throw new SetupError(`Oncegate needs Node ${minimum} or later, and this is ${process.version}.`);
  }
}

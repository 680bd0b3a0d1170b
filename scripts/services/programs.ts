import { accessSync, constants, existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { withLock } from "../setup/lock.mjs";
import { run, SetupError, say } from "../setup/shell.mjs";

export const isRoot = process.getuid?.() === 0;

export interface Program {
  title: string;
  /** Its executable's names, and the folders beyond PATH where installers put it. */
  names: string[];
  folders?: string[];
  /** Its package in Debian, and in conda-forge if it has one. */
  debian: string;
  conda?: string;
}

/** PostgreSQL won't run as root, so root's copy must be where other users can reach it. */
const CONDA_HOME = isRoot ? "/var/cache/oncegate" : join(homedir(), ".cache", "oncegate");

/** The folders `<parent>/<version>/bin`, newest first. */
export function versionedFolders(parent: string): string[] {
  const versions = existsSync(parent) ? readdirSync(parent) : [];
  return versions.sort((a, b) => b.localeCompare(a, "en", { numeric: true })).map((name) => join(parent, name, "bin"));
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function search(names: string[], extraFolders: string[] = []): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), ...extraFolders];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
}

export function findProgram({ names, folders = [], conda }: Program): string | undefined {
  return search(names, conda ? [...folders, join(CONDA_HOME, conda, "bin")] : folders);
}

export function missingProgram({ title, debian }: Program): SetupError {
  return new SetupError(
    `${title} is needed and was not found. Install it (on Debian: sudo apt-get install ${debian}).`,
  );
}

/** The program's path, after installing it if it is missing and this user is able to. */
export async function ensureProgram(program: Program): Promise<string> {
  const path = findProgram(program) ?? (await withLock("programs", () => installProgram(program)));
  if (!path) throw missingProgram(program);
  return path;
}

async function installProgram(program: Program): Promise<string | undefined> {
  for (const installer of [installFromDebian, installFromConda]) {
    if (findProgram(program)) break;
    await installer(program).catch((error: Error) => say(error.message));
  }
  return findProgram(program);
}

async function installFromDebian({ title, debian }: Program): Promise<void> {
  if (!isRoot || !search(["apt-get"])) return;
  say(`Installing ${title} with apt-get (a minute or two)…`);
  const apt = (...args: string[]) =>
    run("apt-get", ["-qq", "-o", "DPkg::Lock::Timeout=300", ...args], {
      env: { DEBIAN_FRONTEND: "noninteractive" },
      stdio: ["ignore", "ignore", "inherit"],
    });
  // One unreachable source fails the update, though the others may well have the package.
  await apt("update").catch((error: Error) => say(error.message));
  await apt("install", "--yes", "--no-install-recommends", debian);
}

async function installFromConda({ title, conda }: Program): Promise<void> {
  if (!conda || !search(["micromamba"])) return;
  const prefix = join(CONDA_HOME, conda);
  say(`Installing ${title} from conda-forge into ${prefix} (a minute or two)…`);
  await run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", conda]);
}

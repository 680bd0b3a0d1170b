import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const NEVER_BUILT = /(^|\/)(testing|node_modules|\.[^/]+)$|\.(test|spec)\.tsx?$|\.md$/;

/**
 * A digest of the names and contents of the files at or under `paths`, less tests and docs. It reads no timestamps,
 * so a build stays current when the checkout is copied, and goes stale when an older file is put back.
 * @param {string} folder
 * @param {string[]} paths Relative to `folder`. One that doesn't exist adds nothing.
 */
export function digestSources(folder, paths) {
  const hash = createHash("sha256");
  /** @param {string} path */
  const add = (path) => {
    const absolute = join(folder, path);
    const stats = NEVER_BUILT.test(path) ? undefined : statSync(absolute, { throwIfNoEntry: false });
    if (stats?.isFile()) hash.update(`${path}\0${stats.size}\0`).update(readFileSync(absolute));
    if (stats?.isDirectory()) for (const name of readdirSync(absolute).sort()) add(`${path}/${name}`);
  };
  paths.forEach(add);
  return hash.digest("hex");
}

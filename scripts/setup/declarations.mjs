import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * TypeScript declares every file that the entry points run, and users need only those that their types name.
 * @param {string} folder
 * @param {string[]} entries Relative to `folder`.
 */
export function keepReachableDeclarations(folder, entries) {
  const reachable = new Set(entries.map((entry) => join(folder, entry)));
  for (const file of reachable) {
    for (const [, path] of readFileSync(file, "utf8").matchAll(/(?:from |import\(?\s?)"(\.[^"]+)\.ts"/g)) {
      reachable.add(join(dirname(file), `${path}.d.ts`));
    }
  }
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (name.endsWith(".d.ts") && !reachable.has(join(folder, name))) rmSync(join(folder, name));
  }
}

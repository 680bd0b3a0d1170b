import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { keepReachableDeclarations } from "./declarations.mjs";
import { withLock } from "./lock.mjs";
import { root, runTool, say } from "./shell.mjs";
import { digestSources } from "./sources.mjs";

const SERVER_SOURCES = ["db", "lib", "examples", "oncegate.config.ts", "package-lock.json", "tsconfig.json"];

/**
 * Each step of the build. Its `stamp` lies among its output, and holds the digest of the sources that made it.
 * @satisfies {Record<string, { notice: string, sources: string[], stamp: string, make(): Promise<void> }>}
 */
export const STEPS = {
  server: {
    notice: "Building the server (about a second)…",
    sources: [...SERVER_SOURCES, "package.json", "scripts/setup/bundle.mjs"],
    stamp: "dist/.sources",
    // Imported late, because esbuild may not have been installed when this file loaded.
    make: async () => (await import("./bundle.mjs")).bundle(),
  },
  types: {
    notice: "Writing type declarations (a few seconds)…",
    sources: [...SERVER_SOURCES, "tsconfig.types.json"],
    stamp: "dist/types/.sources",
    make: async () => {
      rmSync(join(root, "dist/types"), { recursive: true, force: true });
      await runTool("tsc", ["--project", "tsconfig.types.json"]);
      keepReachableDeclarations(join(root, "dist/types"), ["lib/index.d.ts", "lib/client/index.d.ts"]);
    },
  },
  dashboard: {
    notice: "Building the dashboard (about a minute)…",
    sources: [...SERVER_SOURCES, "app", "components", "public", "next.config.mjs", "postcss.config.mjs"],
    stamp: ".next/.sources",
    make: () => runTool("next", ["build"], { env: { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" } }),
  },
};

/** @typedef {keyof typeof STEPS} StepName */

/**
 * Runs those of the named steps whose sources have changed, in order.
 * @param {StepName[]} names
 */
export async function build(names) {
  for (const name of names) {
    const step = STEPS[name];
    const stamp = join(root, step.stamp);
    const digest = () => digestSources(root, step.sources);
    const built = () => (existsSync(stamp) ? readFileSync(stamp, "utf8") : null);

    if (built() === digest()) continue;
    await withLock(name, async () => {
      // Taken before the build, so that an edit made during it leaves the result stale.
      const sources = digest();
      if (built() === sources) return;
      say(step.notice);
      rmSync(stamp, { force: true });
      await step.make();
      writeFileSync(stamp, sources);
    });
  }
}

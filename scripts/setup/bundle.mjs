import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { root, SetupError } from "./shell.mjs";

const dist = join(root, "dist");
const SERVER_ENTRIES = {
  oncegate: "lib/server/bin.ts",
  worker: "lib/store/worker.ts",
  checkpoints: "db/drivers/sqlite-checkpoints.ts",
  bodies: "lib/base/body/worker.ts",
  pages: "lib/server/pages-worker.ts",
  hooks: "lib/server/reload/hooks.ts",
  index: "lib/index.ts",
};
const CLIENT_ENTRIES = { client: "lib/client/index.ts" };
const CHUNK = /-[A-Z0-9]{8}\.js(\.map)?$/;
const KEEP_CHUNKS_MS = 24 * 60 * 60 * 1000;

/** @satisfies {import("esbuild").BuildOptions} */
const OPTIONS = {
  absWorkingDir: root,
  outdir: dist,
  // Chunks sit beside the entries, so that a path from `import.meta.url` is the same wherever its code lands.
  chunkNames: "[name]-[hash]",
  bundle: true,
  packages: "external",
  format: "esm",
  target: "node20.19",
  sourcemap: true,
  write: false,
  logLevel: "warning",
};

/** Bundles the CLI, its threads and both public entry points, without disturbing a server that runs from them. */
export async function bundle() {
  const results = await Promise.all([
    build({ ...OPTIONS, entryPoints: SERVER_ENTRIES, platform: "node", splitting: true }),
    // The client also runs in browsers, so it shares no chunk with the server.
    build({ ...OPTIONS, entryPoints: CLIENT_ENTRIES, platform: "neutral" }),
  ]).catch((cause) => {
    throw new SetupError("The server did not build; the errors are above.", { cause });
  });
  const files = results.flatMap((result) => result.outputFiles);

  mkdirSync(dist, { recursive: true });
  removeOldChunks();
  // Chunks first, so that an entry never names a chunk that isn't there yet.
  for (const file of files) if (CHUNK.test(file.path)) replace(file);
  for (const file of files) if (!CHUNK.test(file.path)) replace(file);
}

/** @param {import("esbuild").OutputFile} file */
function replace({ path, contents }) {
  const draft = join(dist, `.${basename(path)}.draft`);
  writeFileSync(draft, contents, { mode: basename(path) === "oncegate.js" ? 0o755 : 0o644 });
  renameSync(draft, path);
}

/** A running server may still import a chunk of its own build, so the last day's worth of builds is kept. */
function removeOldChunks() {
  const chunks = readdirSync(dist)
    .filter((name) => CHUNK.test(name))
    .map((name) => ({ path: join(dist, name), builtAt: statSync(join(dist, name)).mtimeMs }));
  const lastBuiltAt = chunks.reduce((latest, { builtAt }) => Math.max(latest, builtAt), 0);
  for (const { path, builtAt } of chunks) if (builtAt < lastBuiltAt - KEEP_CHUNKS_MS) rmSync(path);
}

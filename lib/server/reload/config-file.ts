import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire, register } from "node:module";
import { dirname, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import type { ModuleCache } from "jiti";
import type { Config } from "../../base/config/resolve.ts";
import { packagePath } from "../../base/util/package.ts";
import { importConfig } from "../cli/load-config.ts";
import type { HookData } from "./hooks.ts";
import { isOwnFile } from "./own-files.ts";

const required = createRequire(import.meta.url).cache;

/** A config file that can be loaded again and again, each time with the files that it imports. One for a process. */
export class ConfigFile {
  /** What the latest load read, as far as it got. */
  files: string[] = [];
  readonly path: string;
  readonly #dist = packagePath("dist");
  readonly #reloads = new Int32Array(new SharedArrayBuffer(4));
  readonly #channel = new MessageChannel();

  constructor(path: string) {
    this.path = path;
    const data: HookData = { reloads: this.#reloads, port: this.#channel.port2, dist: this.#dist };
    register(pathToFileURL(packagePath("dist", "hooks.js")), { data, transferList: [data.port] });
  }

  async load(): Promise<Config> {
    if (this.files.length > 0) Atomics.add(this.#reloads, 0, 1);
    // A file is loaded in one of three ways: by jiti (TypeScript), by `require` (JSON and CommonJS), or by `import`.
    const transpiled: ModuleCache = {};
    for (const file of this.#own(Object.keys(required))) delete required[file];
    this.#takeImported();
    // Node remembers where a symbolic link led, and a deploy may have moved it since.
    const entry = existsSync(this.path) ? realpathSync(this.path) : this.path;

    const config = await importConfig(entry, transpiled).finally(() => {
      const imports = this.#own([...Object.keys(transpiled), ...Object.keys(required), ...this.#takeImported()]);
      this.files = [...new Set([entry, ...imports])].sort();
    });
    return { ...config, digest: digestOf(dirname(entry), this.files) };
  }

  #own(files: string[]): string[] {
    return files.filter((file) => isOwnFile(file, this.#dist));
  }

  #takeImported(): string[] {
    const files: string[] = [];
    for (;;) {
      const received = receiveMessageOnPort(this.#channel.port1);
      if (!received) return files;
      files.push(received.message);
    }
  }
}

/** The same on every node that has the same files, wherever it keeps them. */
function digestOf(folder: string, files: string[]): string {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${relative(folder, file)}\0`).update(readFileSync(file));
  return hash.digest("hex").slice(0, 12);
}

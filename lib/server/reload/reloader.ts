import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SetupError } from "../../base/config/resolve.ts";
import { SECOND } from "../../base/util/time.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { StoreError } from "../../store/protocol.ts";
import type { ConfigFile } from "./config-file.ts";
import { replaceConfig } from "./replace.ts";
import { stampOf, watch } from "./watch.ts";

const LOAD_MS = 30 * SECOND;
const REFUSED = { type: "config.refused" } as const;

/** Reloads one at a time. Any number of requests during a reload make one more after it. */
export class Reloader {
  readonly #source: ConfigFile | null;
  #runtime: Runtime | undefined;
  #stamps = new Map<string, string>();
  #wanted = false;
  #running = false;

  constructor(source: ConfigFile | null) {
    this.#source = source;
  }

  /** Once the server runs. A reload that was asked for while it started happens now. */
  start(runtime: Runtime, options: { watch?: boolean }): void {
    this.#runtime = runtime;
    if (this.#source) this.#remember(this.#source);
    if (options.watch)
      watch(
        () => this.#stamps,
        () => void this.reload(),
      );
    if (this.#wanted) void this.reload();
  }

  /** Never rejects. */
  async reload(): Promise<void> {
    this.#wanted = true;
    if (this.#running || !this.#runtime) return;
    this.#running = true;
    while (this.#wanted && !this.#runtime.stopping) {
      this.#wanted = false;
      if (this.#source) await this.#reloadOnce(this.#runtime, this.#source);
      else this.#runtime.logger.info("With --upstream there is no config to reload");
    }
    this.#running = false;
  }

  async #reloadOnce(runtime: Runtime, source: ConfigFile): Promise<void> {
    const { attention, logger } = runtime;
    // Before the files are read, so that a save during the load is seen as a further change.
    this.#stamps = new Map([...this.#stamps.keys()].map((file) => [file, stampOf(file)]));
    try {
      const config = await Promise.race([source.load(), sleep(LOAD_MS, null, { ref: false })]);
      if (!config) throw new SetupError(`${source.path} did not load within ${LOAD_MS / SECOND} seconds.`);
      await replaceConfig(runtime, config);
      this.#remember(source);
      attention.clear(REFUSED);
      logger.info({ config: config.digest }, "The config was reloaded");
    } catch (error) {
      const { message } = error as Error;
      const detail = error instanceof StoreError ? `It could not be checked against the store: ${message}` : message;
      // The cause may be a file that is still to be written, which shows as a change of its folder.
      this.#remember(source, [...this.#stamps.keys(), ...source.files.map((file) => dirname(file))]);
      attention.raise({ ...REFUSED, detail });
      logger.error({ cause: detail }, "The config was refused, and the one from before stays in force");
    }
  }

  #remember(source: ConfigFile, more: string[] = []): void {
    const files = [source.path, ...source.files, ...more];
    this.#stamps = new Map(files.map((file) => [file, this.#stamps.get(file) ?? stampOf(file)]));
  }
}

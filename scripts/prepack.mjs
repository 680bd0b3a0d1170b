// `dist` keeps the chunks of earlier builds for servers that still run from them. A package must have only its own.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "./setup/shell.mjs";

rmSync(join(root, "dist"), { recursive: true, force: true });
await import("./build.mjs");

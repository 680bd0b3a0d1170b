import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A path in the installed package. For the built server, whose files all lie directly in `dist`. */
export const packagePath = (...parts: string[]) => join(dirname(fileURLToPath(import.meta.url)), "..", ...parts);

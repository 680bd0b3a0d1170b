import { statSync } from "node:fs";

const EVERY_MS = 250;

/** Changes when a file is written, replaced, made or removed. Unlike `fs.watch`, it works on any mount, and on links. */
export function stampOf(file: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return "unreadable";
  }
}

/** Calls `onChange` once files differ from their known stamps and have been still for a moment, so not mid-save. */
export function watch(known: () => Map<string, string>, onChange: () => void): void {
  let lastSeen = "";
  setInterval(() => {
    const seen = [...known().keys()].map(stampOf).join();
    if (seen === lastSeen && seen !== [...known().values()].join()) onChange();
    lastSeen = seen;
  }, EVERY_MS).unref();
}

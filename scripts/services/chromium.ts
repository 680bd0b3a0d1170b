import { findProgram, missingProgram, type Program } from "./programs.ts";

export const CHROMIUM: Program = {
  title: "Chromium",
  // The shell is the same engine without the browser around it, and takes far less time for each new page.
  names: ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "Chromium", "Google Chrome"],
  folders: ["/Applications/Chromium.app/Contents/MacOS", "/Applications/Google Chrome.app/Contents/MacOS"],
  debian: "chromium-headless-shell",
};

/** Keeps the browser off the network. Playwright adds `--no-sandbox` by itself, which root needs. */
export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** The browser for Playwright's `executablePath`: `CHROMIUM_PATH` if it is set. `npm test` installs a missing one. */
export function findChromium(): string {
  const path = process.env.CHROMIUM_PATH || findProgram(CHROMIUM);
  if (!path) throw missingProgram(CHROMIUM);
  return path;
}

import { defineConfig } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "./scripts/services/chromium.ts";

/** The dashboard in a real browser, against the built server. `npm test` builds it first. */
export default defineConfig({
  testDir: "e2e",
  testMatch: "**/*.spec.ts",
  projects: [{ name: "sqlite" }, { name: "two nodes", testMatch: "**/flows.spec.ts", use: { nodes: 2 } as object }],
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 10_000 },
  use: {
    launchOptions: { executablePath: findChromium(), args: CHROMIUM_FLAGS },
    viewport: { width: 1360, height: 900 },
    // Not UTC, so that a time shown in the wrong zone is seen.
    timezoneId: "Europe/Berlin",
    contextOptions: { reducedMotion: "reduce" },
    permissions: ["clipboard-read", "clipboard-write"],
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
  },
});

import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^oncegate$/, replacement: path("lib/index.ts") },
      { find: /^oncegate\/client$/, replacement: path("lib/client/index.ts") },
      { find: /^@\//, replacement: path("./") },
    ],
  },
  test: {
    include: ["**/*.test.{ts,tsx}"],
    exclude: ["**/node_modules", "dist", ".*/**"],
    globalSetup: "e2e/support/global-setup.ts",
    // A developer's own stores must never become a test's by default.
    env: { DATABASE_URL: "", REDIS_URL: "" },
    // Many tests start real servers, on machines that are busy with the other tests.
    testTimeout: 30_000,
    // Most tests wait for servers and timers, so the default of one core fewer would leave half of two cores idle.
    maxWorkers: availableParallelism(),
    // Loading the gateway anew for each file would take a fifth of the run.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    hookTimeout: 60_000,
  },
});

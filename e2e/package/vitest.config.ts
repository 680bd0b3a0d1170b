import { defineConfig } from "vitest/config";

/** `npm run test:package`. Its installs compile SQLite and build the dashboard, so `npm test` leaves it out. */
export default defineConfig({
  test: {
    include: ["e2e/package/*.check.ts"],
    reporters: "verbose",
    testTimeout: 10 * 60_000,
    hookTimeout: 30 * 60_000,
  },
});

import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { SetupError } from "../../base/config/resolve.ts";
import { DEFAULT_CONFIG, loadConfig } from "./load-config.ts";

const template = (upstream: string) => `import { defineConfig } from "oncegate";

export default defineConfig({
  // A first start makes a trial customer, and prints a curl line with its API key.
  trial: true,

  apis: [
    {
      name: "api",
      mount: "/",
      // Your backend. It gets every route that has no handler, with an Oncegate-Customer header.
      upstream: ${JSON.stringify(upstream)},

      // New customers start on the first plan. Operators can change the limits in the dashboard.
      plans: {
        free: {
          listed: true, // shown on the public reference page
          grant: 100, // the starting balance, in credits
          pools: {
            standard: { limit: 600 }, // reads a minute
            write: { limit: 60, burst: 10 }, // writes a minute, and a second
          },
          // quotas: { seat: 3, order: { limit: 1000, per: "month" } },
        },
      },

      // Only these routes exist, and the most specific one wins.
      routes: {
        // Charged once on a success, however often the caller retries.
        "POST /v1/orders": { price: 2, key: "required" },

        // Answers 202 at once, and calls the backend in the background.
        // "POST /v1/reports": { price: 35, retrySafe: true, job: { type: "report" } },

        // Runs here rather than in the backend.
        "GET /v1/whoami": { handler: (ctx) => ({ body: ctx.customer }) },

        // No API key, price or limit.
        // "GET /status": { public: true },

        // Everything else: free, but keyed, limited and logged.
        "ALL /*": {},
      },
    },
  ],
});
`;

export function addInit(program: Command): void {
  program
    .command("init")
    .description("write a commented config to start from")
    .option("--config <file>", "where to write it", DEFAULT_CONFIG)
    .option("--upstream <url>", "your backend", "http://127.0.0.1:8080")
    .action(async ({ config, upstream }: { config: string; upstream: string }) => {
      await loadConfig({ upstream });
      const file = resolve(config);
      try {
        writeFileSync(file, template(upstream), { flag: "wx" });
      } catch (error) {
        const { code, message } = error as NodeJS.ErrnoException;
        throw new SetupError(code === "EEXIST" ? `${file} exists already. Name another file with --config.` : message);
      }
      console.log(`Wrote ${file}. Start it with: oncegate${config === DEFAULT_CONFIG ? "" : ` --config ${config}`}`);
    });
}

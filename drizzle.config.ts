import { defineConfig } from "drizzle-kit";

/** `npm run db:generate` runs drizzle-kit once for each dialect. */
const dialect = process.env.DIALECT ?? "sqlite";

export default defineConfig({
  dialect: dialect === "postgres" ? "postgresql" : "sqlite",
  schema: "./db/schema.cjs",
  out: `./db/migrations/${dialect}`,
  casing: "snake_case",
});

import { defineConfig } from "oncegate";
import { acrelens } from "./examples/acrelens/api.ts";
import { agrovisio } from "./examples/agrovisio/api.ts";
import { audin } from "./examples/audin/api.ts";
import { sellraze } from "./examples/sellraze/api.ts";

// The four example APIs, each at /api/<name>. Put your own in their place.
export default defineConfig({
  trial: true,
  apis: [audin, acrelens, sellraze, agrovisio],
});

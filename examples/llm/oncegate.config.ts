import { defineConfig } from "oncegate";
import { llm } from "./api.ts";

// npm start -- --config examples/llm/oncegate.config.ts
export default defineConfig({ trial: true, apis: [llm(process.env.LLM_URL ?? "http://127.0.0.1:8080")] });

import type { ApiConfig, MeterConfig } from "oncegate";

/** Cents for a million tokens. */
const CENTS: Record<string, Record<string, number>> = {
  small: { input: 15, cached_input: 7.5, output: 60 },
  large: { input: 250, cached_input: 125, output: 1000 },
  embed: { input: 2 },
};
const meter: MeterConfig = { read: "openai", per: 1_000_000, rates: (ctx) => CENTS[ctx.body.model] };
const example = { model: "small", messages: [{ role: "user", content: "Why is the sky blue?" }], max_tokens: 100 };

/** Sells an unmodified OpenAI-compatible server, such as vLLM, llama.cpp or Ollama, by token and by model. */
export const llm = (upstream: string): ApiConfig => ({
  name: "llm",
  contract: "openai",
  upstream,
  timeout: "10m",
  unit: { currency: "USD", decimals: 2 },
  plans: {
    prepaid: {
      listed: true,
      grant: 500,
      concurrency: 8,
      pools: { standard: { limit: 500 }, tokens: { limit: 90_000, counts: ["input", "output"] } },
    },
  },
  builtins: { account: "/v1/account" },
  routes: {
    "POST /v1/chat/completions": { summary: "Continue a chat", example, meter },
    "POST /v1/embeddings": { summary: "Embed text", example: { model: "embed", input: "A blue sky" }, meter },
    "GET /v1/models": { summary: "List the models" },
  },
});

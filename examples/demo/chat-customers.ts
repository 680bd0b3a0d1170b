import type { DemoCustomer } from "./customers.ts";

const CLAUSE = "The supplier shall deliver the goods within thirty days of each order, at its own risk. ";

const chat = (model: string, content: string, max_tokens: number) => ({
  model,
  messages: [{ role: "user", content }],
  max_tokens,
});

/** They call as OpenAI's SDK does, with no idempotency key. */
export const CHAT_CUSTOMERS: DemoCustomer[] = [
  {
    api: "llm",
    plan: "prepaid",
    name: "Quill Legal",
    signedUpDaysAgo: 24,
    credits: 20_000,
    everySeconds: 10,
    // Indexes long contracts, and has the large model sum them up.
    async habit({ call, n }) {
      const contract = `Contract ${n}. ${CLAUSE.repeat(60 + ((37 * n) % 200))}`;
      await call("POST /v1/embeddings", { model: "embed", input: contract }, null);
      await call("POST /v1/chat/completions", chat(n % 3 === 0 ? "large" : "small", contract, 200), null);
    },
  },
  {
    api: "llm",
    plan: "prepaid",
    name: "Parley Chat",
    signedUpDaysAgo: 14,
    everySeconds: 6,
    // Streams to people, who sometimes press Stop. Now and then it asks for a model that is not on sale.
    async habit({ call, n }) {
      const question = { ...chat("small", `What is ${n + 12} squared?`, 200), stream: true };
      await call("POST /v1/chat/completions", question, null, n % 5 === 0 ? 8 : undefined);
      if (n % 30 === 0) await call("POST /v1/chat/completions", { ...question, model: "huge" }, null);
    },
  },
];

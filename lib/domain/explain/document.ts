import { z } from "zod";
import type { Explanation, Facts } from "./facts.ts";
import { sentences } from "./words.ts";

export const explanationShape = {
  explanation: z.string().describe("What happened, why, whether it was charged, and what to do next: fit for a reply."),
  explanation_parts: z.object({ verdict: z.string(), cause: z.string(), money: z.string(), advice: z.string() }),
};

/** `tell` is `explain` for a request, or `storyOf` for an operation. A reply is for the customer, whoever copies it. */
export function explanationDocument<Told extends Facts>(tell: (facts: Told) => Explanation, facts: Told) {
  const { verdict, cause, money, advice } = tell(facts);
  const reply = tell({ ...facts, reader: "customer" });
  return {
    explanation: sentences(`${reply.verdict}.`, reply.cause, reply.money, reply.advice),
    explanation_parts: { verdict, cause, money, advice },
  };
}

import { describe, expect, test } from "vitest";
import { ERROR_CODES } from "./errors.ts";
import { CONTRACTS } from "./index.ts";
import { Problem } from "./problem.ts";
import { renderProblem } from "./render.ts";

const OCCASION = { requestId: "req_1", referenceUrl: "http://gate.test/reference/shop" };

describe.each(Object.entries(CONTRACTS))("%s", (_, contract) => {
  test("sends every error with its message, its standard code and advice on retrying", () => {
    for (const kind of ERROR_CODES) {
      const { headers, body } = renderProblem(contract, new Problem(kind, "The message"), OCCASION);
      expect(headers).toMatchObject({ "oncegate-error": kind, "x-should-retry": expect.stringMatching(/true|false/) });
      expect(body.toString()).toContain('"The message"');
    }
  });

  test("leaves a handler's own status alone, even under a code that the contract spells otherwise", () => {
    expect(renderProblem(contract, Problem.own(418, "idempotency_key_reused", "No"), OCCASION).status).toBe(418);
  });
});

test("agrovisio passes a handler's detail on whole, where it would trim the gateway's", () => {
  const problem = Problem.own(429, "too_many_claims", "Slow down", { claims: 3 });
  const { error } = JSON.parse(renderProblem(CONTRACTS.agrovisio, problem, OCCASION).body.toString());
  expect(error).toMatchObject({ type: "too_many_claims", detail: { claims: 3 } });
});

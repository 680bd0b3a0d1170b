import { expect, test } from "vitest";
import { llm } from "../../examples/llm/api.ts";
import { resolveConfig } from "../base/config/resolve.ts";
import { describeApi } from "./api.ts";

const describe = (api) => describeApi(resolveConfig({ apis: [api] }).apis[0], "http://gate.test", []);
const textOf = ({ topics }, id) => JSON.stringify(topics.find((topic) => topic.id === id)?.blocks);

test("the page of a model's API explains tokens, their limits, Stop and retries without a key", () => {
  const reference = describe(llm("http://127.0.0.1:1"));
  expect(textOf(reference, "metering")).toMatch(/carried.*4,096 tokens.*within two seconds/);
  expect(textOf(reference, "limits")).toMatch(
    /X-RateLimit-Limit-Tokens.*90,000 of `input` \+ `output` per minute","8"/,
  );
  expect(textOf(reference, "retries")).toMatch(/X-Stainless-Retry-Count.*within 2 minutes/);
  expect(reference.endpoints[0]).toMatchObject({
    priced: true,
    errors: expect.arrayContaining(["insufficient_credits"]),
  });
});

test("fixed rates are shown, and a contract without a retry header promises no takeover", () => {
  const meter = { rates: { seconds: 1.5 }, per: 60, estimate: { seconds: 600 } };
  const unit = { currency: "EUR", decimals: 2 };
  const reference = describe({ name: "a", contract: "audin", unit, routes: { "POST /x": { meter, handler() {} } } });
  expect(reference.endpoints[0].facts).toContain("Costs 0.015 EUR for 60 `seconds`");
  expect(textOf(reference, "metering")).not.toContain("Tokens");
  expect(textOf(reference, "retries")).not.toContain("Retry-Count");
});

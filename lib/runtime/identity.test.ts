import { expect, test } from "vitest";
import { createIdentify } from "./identity.ts";

const identify = createIdentify({ plans: {}, authenticate: ({ url }) => ({ customer: url }) });
const ask = (method, target) => identify({ method, target, headers: {} }, "http://gateway.test");

test("authenticate is asked about the path and query alone, when a client sends a whole URL", async () => {
  expect((await ask("GET", "http://other.test/a?b")).customer).toBe("http://gateway.test/a?b");
});

test("a TRACE is an unknown caller, not an outage", async () => {
  expect(await ask("TRACE", "/a")).toBeNull();
});

import { expect, test } from "vitest";
import { destination } from "./destination.ts";

const after = (next) => destination({ origin: "https://gate.test", search: `?${new URLSearchParams({ next })}` });

test("a dashboard page is kept, with its filters", () => {
  expect(after("/dashboard/requests?outcome=conflict")).toBe("/dashboard/requests?outcome=conflict");
});

test.each([
  "",
  "//other.test/dashboard/jobs",
  "javascript:void(0)",
  "/dashboard/../v1/orders",
  "/dashboards",
  "http://",
])("%j leads to the overview", (next) => expect(after(next)).toBe("/dashboard"));

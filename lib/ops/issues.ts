import type { z } from "zod";
import { counted } from "../domain/explain/words.ts";

const KINDS: Record<string, string> = {
  int: "a whole number",
  number: "a number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

const FORMATS: Record<string, string> = { email: "an email address", url: "a URL" };

function bound(origin: string, relation: string, size: number | bigint): string {
  if (origin === "string") return `Must have ${relation} ${counted(Number(size), "character")}`;
  if (origin === "array") return `Must have ${relation} ${counted(Number(size), "item")}`;
  return `Must be ${relation} ${size.toLocaleString("en")}`;
}

/** Zod's messages are written for programmers, and these are shown in forms. A schema's own message comes first. */
export const plainIssue: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return "Required";
  switch (issue.code) {
    case "too_big":
      return bound(issue.origin, issue.inclusive === false ? "less than" : "at most", issue.maximum);
    case "too_small":
      return bound(issue.origin, issue.inclusive === false ? "more than" : "at least", issue.minimum);
    case "invalid_type":
      return `Expected ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `Expected ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(issue.values.map(String))}`;
    case "invalid_format":
      return issue.format in FORMATS ? `Expected ${FORMATS[issue.format]}` : "Is not in the expected form";
    default:
      return undefined;
  }
};

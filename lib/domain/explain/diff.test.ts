import { expect, test } from "vitest";
import { MASK } from "../../base/util/mask.ts";
import { diffInWords } from "./diff.ts";

test.each([
  ["a", "a ", " (this one ends in a space)"],
  ["a\n", "a", " (the first ended in a line break)"],
  ["a", "\u00a0a", " (this one starts with a no-break space)"],
  ["a b", "a  b", " (only the white space differs)"],
  ["ab", "a\u200bb", " (they differ by an invisible character)"],
  ["é", "e\u0301", " (the same letters, in another Unicode form)"],
  ["ca", "CA", " (only the letter case differs)"],
  [1, "1", " (this one has 1 as text, in quotes)"],
  [1, 2, " (1 then, 2 now)"],
  ["x".repeat(100), "y".repeat(100), ""],
  [MASK, MASK, ""],
])("%j against %j", (before, after, words) => {
  expect(diffInWords([{ path: "body.name", before, after }])).toBe(`a different \`name\`${words}`);
});

test("fields that one side lacks are named, and many are counted", () => {
  const diff = [
    { path: "query.dry", before: "1" },
    { path: "body.note", after: null },
    ...["a", "b", "c"].map((name) => ({ path: `body.${name}`, before: 1, after: 2 })),
  ];
  expect(diffInWords(diff)).toBe(
    "query parameter `dry` (this one has none), no `note` (this one has it), a different `a` (1 then, 2 now) and 2 more differences",
  );
  expect(diffInWords([...diff, { path: "path", before: "/a", after: "/b" }])).toBe(
    'a different path ("/a" then, "/b" now)',
  );
  expect(diffInWords(null)).toBe("a different request");
});

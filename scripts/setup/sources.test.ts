import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { digestSources } from "./sources.mjs";

function digestOf(files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), "oncegate-sources-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return digestSources(folder, ["lib", "absent"]);
}

const FILES = { "lib/a.ts": "1", "lib/deep/b.ts": "2" };

test.each([
  ["edited", { ...FILES, "lib/deep/b.ts": "3" }],
  ["added", { ...FILES, "lib/c.ts": "" }],
  ["removed", { "lib/a.ts": "1" }],
  ["renamed", { "lib/a.ts": "1", "lib/deep/c.ts": "2" }],
])("a build is stale once a source is %s", (_, files) => {
  expect(digestOf(files)).not.toBe(digestOf(FILES));
});

test("a build stays current in a copy of the checkout, and when only tests or docs change", () => {
  const unbuilt = {
    "lib/a.test.ts": "",
    "lib/testing/c.ts": "",
    "lib/README.md": "",
    "lib/.a.ts.swp": "",
    "e2e/d.ts": "",
  };
  expect(digestOf({ ...FILES, ...unbuilt })).toBe(digestOf(FILES));
});

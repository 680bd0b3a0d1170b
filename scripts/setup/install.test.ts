import { expect, test } from "vitest";
import { satisfies } from "./install.mjs";

const WANTED = {
  "": { version: "0.1.0" },
  "node_modules/hono": { version: "4.0.0" },
  "node_modules/@esbuild/aix-ppc64": { version: "0.28.0", optional: true },
};

test("an install is current without other platforms' binaries, and with extra packages", () => {
  expect(satisfies({ "node_modules/hono": { version: "4.0.0" }, "node_modules/extra": {} }, WANTED)).toBe(true);
});

test("an install is stale if a package is missing or at another version", () => {
  expect(satisfies({}, WANTED)).toBe(false);
  expect(satisfies({ "node_modules/hono": { version: "3.0.0" } }, WANTED)).toBe(false);
});

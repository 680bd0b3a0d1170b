import { expect, test } from "vitest";
import { runChaos } from "./run.ts";

// Six kills take a run on PostgreSQL once through each of the other faults.
test.each([
  ["sqlite", 4],
  ["postgres", 6],
])(
  "on %s, every promise holds through a short run of chaos",
  async (database, kills) => {
    const { checks } = await runChaos({ database, seed: 1, operations: 1000, kills });

    expect(checks.flatMap(({ violations }) => violations.slice(0, 3))).toEqual([]);
    expect(checks.filter(({ checked }) => checked === 0)).toEqual([]);
  },
  180_000,
);

import { expect, test } from "vitest";
import { ticksFor } from "./ticks.ts";

test.each([
  [[420, 3], true, [0, 100, 200, 300, 400, 500]],
  [[], true, [0, 1]],
  [[2], true, [0, 1, 2]],
  [[-7, 12], true, [-10, -5, 0, 5, 10, 15]],
  [[0.27], false, [0, 0.1, 0.2, 0.3]],
])("the axis for %j", (values, whole, ticks) => {
  expect(ticksFor(values, whole)).toEqual(ticks);
});

import { expect, test } from "vitest";
import { resolvePaths } from "./arguments.mjs";

test.each([
  ["--config api.ts --data=../data --port 80", "--config /home/me/api.ts --data=/home/data --port 80"],
  ["backup today.db --data /srv/data", "backup /home/me/today.db --data /srv/data"],
  ["--config --port 80", "--config --port 80"],
  ["keys create --name backup shop", "keys create --name backup shop"],
])("from /home/me, `%s` means `%s`", (typed, meant) => {
  expect(resolvePaths(typed.split(" "), "/home/me")).toEqual(meant.split(" "));
});

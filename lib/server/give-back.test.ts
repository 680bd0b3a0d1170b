import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { MIB } from "../base/util/units.ts";
import { Shares } from "../runtime/shares/shares.ts";
import { givingBackMemory } from "./give-back.ts";

test("the bodies of the last calls are freed once the node has been idle for a pass", async () => {
  const shares = new Shares();
  shares.entered++;
  const { run } = givingBackMemory(shares);
  const held = [Buffer.alloc(20 * MIB)];
  const body = new WeakRef(held[0]);
  await run();
  await setImmediate();
  held.pop();
  await run();
  expect(body.deref()).toBeUndefined();
});

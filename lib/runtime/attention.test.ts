import { describe, expect, test } from "vitest";
import { MAX_SUBJECTS } from "../domain/attention/list.ts";
import { DATABASES, startGate } from "../testing/gate.ts";

const down = { type: "upstream.down", api: "shop", subject: "http://127.0.0.1:1" };
const listOf = async ({ runtime }) => (await runtime.store.read.readAttention()).items;

describe.each(DATABASES)("on %s", (database) => {
  test("a flood of events is one item for each subject, and the subjects are bounded", async () => {
    const gate = await startGate({ routes: {} }, { database });
    for (let i = 0; i < 10_000; i++) {
      gate.runtime.attention.report({
        type: "usage.invalid",
        api: "shop",
        subject: `r${i % 100}`,
        requestId: `req_${i}`,
      });
    }
    await gate.tick();
    const items = await listOf(gate);
    expect(items).toHaveLength(MAX_SUBJECTS + 1);
    expect(items.reduce((sum, { count }) => sum + count, 0)).toBe(10_000);
    expect(items.find(({ subject }) => subject === "r7")).toMatchObject({ count: 100, requestId: "req_9907" });
  });

  test("a condition stays while its node sees it, and goes when it is cleared", async () => {
    const gate = await startGate({ routes: {} }, { database });
    gate.runtime.attention.raise(down);
    await gate.tick();
    const [item] = await listOf(gate);
    expect(item).toMatchObject(down);
    gate.clock.advance("5m");
    await gate.tick();
    expect(await listOf(gate)).toMatchObject([{ id: item.id, firstAt: item.firstAt }]);
    gate.runtime.attention.clear(down);
    await gate.tick();
    expect(await listOf(gate)).toEqual([]);
  });
});

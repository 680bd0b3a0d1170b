import fc from "fast-check";
import { expect, test } from "vitest";
import { FLOOD_ROWS } from "../../runtime/log/request-log.ts";
import { startGate } from "../../testing/gate.ts";

const routes = { "GET /": { handler: () => ({}) } };
const PREVIEW = "GET /plans/shop/watched/pools/standard/preview";
const gaps = fc.array(fc.constantFrom(0, 0, 0, 0, 1, 300, 999, 1000, 4000, 7000, 31_000), {
  minLength: 60,
  maxLength: 60,
});

test.each([
  ["fixed", "1m", 10, undefined],
  ["sliding", "1m", 10, undefined],
  ["fixed", "10s", 5, 3],
  ["sliding", "10s", 5, undefined],
  ["sliding", "1s", 2, undefined],
  ["sliding", "1m", 30, 2],
])(
  "on a %s window of %s, a preview of %d with burst %s refuses what the limiter does",
  async (window, length, limit, burst) => {
    // One customer is under the limit. Its twin makes the same calls under another, and is previewed.
    const plans = {
      limited: { pools: { standard: { limit, burst, window: length } } },
      watched: { pools: { standard: { limit: 2 * limit, window: length } } },
    };
    const { ops, customer, clock } = await startGate({
      contract: { extends: "standard", limits: { window } },
      plans,
      routes,
    });
    const [limited, watched] = [await customer({ plan: "limited" }), await customer({ plan: "watched" })];
    let [calls, refused] = [0, 0];
    for (const traffic of fc.sample(gaps, { seed: limit, numRuns: 3 })) {
      for (const gap of traffic) {
        clock.advance(gap);
        calls++;
        if ((await limited.call("GET /")).status === 429) refused++;
        await watched.call("GET /");
      }
      const { json } = await ops(`${PREVIEW}?limit=${limit}&burst=${burst ?? 0}`);
      expect(json).toMatchObject({ calls, would_refuse: refused, unlogged: 0 });
    }
    expect(refused).toBeGreaterThan(5);
  },
);

test("a preview says how many calls of a flood it could not replay", async () => {
  const { ops, customer } = await startGate({ plans: { watched: { pools: { standard: { limit: 1 } } } }, routes });
  const { call } = await customer();
  for (let i = 0; i < FLOOD_ROWS + 8; i++) await call("GET /");
  expect((await ops(`${PREVIEW}?limit=5`)).json).toMatchObject({ calls: FLOOD_ROWS + 1, unlogged: 7 });
});

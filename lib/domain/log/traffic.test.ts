import fc from "fast-check";
import { expect, test } from "vitest";
import { connect } from "../../../db/connection.ts";
import { DAY, HOUR, MINUTE } from "../../base/util/time.ts";
import { DATABASES, startGate } from "../../testing/gate.ts";

const END = Date.parse("2027-01-15T12:00:00Z");
const anyMinute = fc.noBias(fc.nat((30 * DAY) / MINUTE)).map((back) => END - back * MINUTE);

test.each(DATABASES)("on %s a chart of any span has its minutes' sums, and a long one reads few", async (database) => {
  const { store, location } = (await startGate({ routes: {} }, { database })).runtime;
  const call = { node: "n", api: "shop", route: "GET /", outcome: "executed", status: 200, latencyBoundMs: 1 };
  const sums = { durationMs: 1, price: 0, unlogged: 0 };
  const minutes = fc.sample(anyMinute, { seed: 1, numRuns: 3000 });
  const traffic = minutes.map((minute, i) => ({ ...call, ...sums, minute, calls: 1 + (i % 7) }));
  await store.write.appendLog({ requests: [], traffic, usage: [], replays: [], usedApiKeys: [], now: END });
  const callsIn = (since, until) =>
    traffic.reduce((sum, { minute, calls }) => sum + (minute >= since && minute < until ? calls : 0), 0);

  const lengths = fc.constantFrom(HOUR, 7 * HOUR, DAY, 5 * DAY, 20 * DAY, 200 * DAY);
  const property = fc.asyncProperty(anyMinute, fc.nat(MINUTE), lengths, async (minute, part, length) => {
    const [since, until] = [minute + part - length, minute + part];
    const { calls, routes, points, step_seconds } = await store.report.summariseTraffic({ since, until });
    expect([calls, routes[0]?.calls ?? 0]).toEqual([callsIn(since, until), calls]);
    const starts = points.map(({ at }) => Date.parse(at));
    const expected = starts.map((at) => callsIn(Math.max(at, since), Math.min(at + step_seconds * 1000, until)));
    expect(points.map(({ calls }) => calls)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });

  // Without the minutes between its two ends, a month's chart is the same.
  const month = { since: END - 30 * DAY + 7 * MINUTE, until: END - 7 * MINUTE };
  const whole = await store.report.summariseTraffic(month);
  const connection = await connect(location, "write");
  await connection.begin();
  await connection.execute(`delete from traffic where minute between ${END - 29.5 * DAY} and ${END - HOUR - 1}`, []);
  await connection.commit();
  await connection.close();
  expect(await store.report.summariseTraffic(month)).toEqual(whole);
});

import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { startBackend } from "../testing/http.ts";
import { paced } from "./pace.ts";

it("serves pages one at a time, with a rest as long as each took", async () => {
  const turns = [];
  const { url } = await startBackend(
    paced(async (_, response) => {
      const began = performance.now();
      await sleep(30);
      response.end();
      turns.push({ began, ended: performance.now() });
    }),
  );
  await Promise.all([fetch(url), fetch(url)]);
  const [first, second] = turns;
  expect(second.began - first.ended).toBeGreaterThan(0.8 * (first.ended - first.began));
});

it("refuses what its queue cannot hold, and is not stopped by a page that never ends", async () => {
  let served = 0;
  const listener = paced(() => (served++ === 0 ? new Promise(() => {}) : Promise.resolve()));
  const refusals = [];
  const response = { writeHead: (status) => refusals.push(status), end() {} };
  for (let i = 0; i < 70; i++) listener({ socket: { destroyed: i === 1 } }, response);
  expect(refusals).toEqual(Array(6).fill(503));
  await expect.poll(() => served, { timeout: 20_000 }).toBe(63);
});

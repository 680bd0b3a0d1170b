import { setTimeout as sleep } from "node:timers/promises";
import { HISTORY_MS, makeHistory } from "../../../examples/demo/history.ts";
import { openOffice } from "../../../examples/demo/office.ts";
import type { Config } from "../../base/config/resolve.ts";
import { MINUTE } from "../../base/util/time.ts";
import { mountRuntime } from "../mount.ts";
import { startRuntime } from "../start.ts";

/** Fills a store with weeks of history. It is all made by real calls to a real gateway, whose clock starts in the past. */
export async function livePast(config: Config, options: { data: string; adminToken: string }, receiverUrl: string) {
  console.log("Making four weeks of history…");
  // Well short of the present, which a clock that skips must never overtake.
  const end = Date.now() - MINUTE / 2;
  let behindMs = Date.now() - end + HISTORY_MS;
  const now = () => Date.now() - behindMs;
  const runtime = await startRuntime(config, {
    ...options,
    databaseUrl: null,
    redisUrl: null,
    clock: { now },
    background: false,
  });
  const { fetch, close } = mountRuntime(runtime);
  const gateway = {
    url: "http://localhost",
    fetch,
    signal: new AbortController().signal,
    now,
    skipTo(time: number) {
      behindMs = Math.max(0, Math.min(behindMs, Math.round(Date.now() - time)));
    },
    async settle() {
      await runtime.loop.runOnce();
      if (runtime.attempts.size === 0) return;
      while (runtime.attempts.size > 0) await sleep(1);
      // For the webhooks of the jobs that have just ended.
      await runtime.loop.runOnce();
      while (runtime.attempts.size > 0) await sleep(1);
    },
  };
  try {
    return await makeHistory(gateway, await openOffice(gateway, options.adminToken, receiverUrl), end);
  } finally {
    await close();
  }
}

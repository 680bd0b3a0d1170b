const DEFAULT_REFRESH_MS = 5000;
/** An open tab keeps the server busy for at most this share of the time with any one call. */
const MAX_BUSY_SHARE = 0.05;

/** How long each call took when it was last made. */
const tookMs = new Map<string, number>();

export async function timed<Result>(name: string, calling: Promise<Result>): Promise<Result> {
  const began = performance.now();
  const result = await calling;
  tookMs.set(name, performance.now() - began);
  return result;
}

/** Unless a page sets its own pace, a slow report is asked for less often than a quick one. */
export const refreshInterval = (name: string, refreshMs: number | false | undefined) =>
  refreshMs ?? Math.min(60_000, Math.max(DEFAULT_REFRESH_MS, (tookMs.get(name) ?? 0) / MAX_BUSY_SHARE));

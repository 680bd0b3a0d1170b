import { listAttention } from "../../../db/queries/attention.ts";
import { countTroubles, failingAlerts } from "../../../db/queries/attention-counts.ts";
import type { Queries } from "../../../db/session.ts";
import { idBoundary } from "../../base/util/ids.ts";
import { DAY } from "../../base/util/time.ts";
import { type Report, toReport } from "./report.ts";
import type { CountType } from "./types.ts";

/** Failed jobs and deliveries count for this long. */
export const FAILURES_MS = DAY;
/** A receiver that is only restarting needs no attention. */
const ALERT_FAILURES = 5;

/** Every item that the store's own rows call for. */
export async function countAttention(q: Queries, args: { apis: string[]; refusedSince: number; now: number }) {
  const { refusedSince, now } = args;
  const since = now - FAILURES_MS;
  const recent = { firstJobId: idBoundary("job", since), firstDeliveryId: idBoundary("dlv", since), refusedSince };
  // During a deploy, another node may have an API that this one lacks. Its items must not clear for that.
  const listed = (await listAttention(q)).map(({ api }) => api).filter(Boolean);

  const alerts = await failingAlerts(q, ALERT_FAILURES);
  const counts: Report[] = [toReport({ type: "alerts.failing", detail: alerts.error }, now, alerts.count)];
  for (const api of new Set([...args.apis, ...listed])) {
    for (const [type, count] of Object.entries(await countTroubles(q, api, recent))) {
      counts.push(toReport({ type: type as CountType, api }, now, count));
    }
  }
  return counts.filter(({ count }) => count > 0);
}

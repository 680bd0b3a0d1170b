import { derivedId } from "../../../base/util/ids.ts";
import { customerId, finished, jobIds, later, lease, now, queued, started } from "./fixtures.ts";

const endpoint = [
  "createEndpoint",
  {
    ...{ id: "whe_A", customerId, url: "https://example.com/hook", events: ["job.completed"] },
    ...{ secret: "whsec_AAAA", createdAt: now, disabledAt: null },
  },
];
const announced = [endpoint, queued, started, finished];
/** The job's ending has raised its fence to 3. */
const delivery = { customerId, deliveryId: derivedId("dlv", now, `${derivedId("evt", now, "job_A 3")} whe_A`) };
const sending = ["startDelivery", { ...delivery, leaseMs: 1000, now }];
const ending = { node: "n", startedAt: now, durationMs: 1, status: 200, error: null, answer: "" };
const settled = (changes) => [
  "settleDelivery",
  { ...delivery, fence: 1, ending: { ...ending, ...changes }, backoffMs: [10], now },
];

export const JOBS = {
  startJob: [queued, started],
  settleJob: [queued, started, finished],
  "lapse of a job": [queued, started, ["lapse", { ...lease, now: later }]],
  cancelUnstartedJob: [queued, ["cancelUnstartedJob", { ...jobIds, now }]],
  reportProgress: [queued, started, ["reportProgress", { ...jobIds, fence: 2, progress: { pct: 50, step: "half" } }]],
  createEndpoint: [endpoint],
  "settleJob with an endpoint": announced,
  deleteEndpoint: [...announced, ["deleteEndpoint", { customerId, endpointId: "whe_A", now }]],
  startDelivery: [...announced, sending],
  settleDelivery: [...announced, sending, settled()],
  "settleDelivery to an endpoint that has gone": [...announced, sending, settled({ status: 410, error: "Gone" })],
  pruneWebhooks: [...announced, sending, settled(), ["pruneWebhooks", { before: later, limit: 10 }]],
};

import { idBoundary, newId } from "../../../base/util/ids.ts";
import { DAY } from "../../../base/util/time.ts";
import { toReport } from "../../../domain/attention/report.ts";
import { claimed, customerId, later, now } from "./fixtures.ts";

const request = {
  ...{ id: newId("req", now), at: now, api: "shop", customerId, apiKeyId: "key_A", address: null, method: "GET" },
  ...{ target: "/", route: null, status: 200, outcome: "executed", durationMs: 1, key: null, operationId: null },
  ...{ price: 0, pool: null, poolLimit: null, poolUsed: null, error: null, diff: null },
};
const calls = { api: "", route: "", outcome: "executed", status: 200, latencyBoundMs: 1, calls: 1, durationMs: 1 };
const decisions = { customerId, apiKeyId: "", pool: "p", admitted: 1, windowRefusals: 0, burstRefusals: 0 };
export const sums = {
  traffic: [{ minute: now, node: "n", ...calls, price: 0, unlogged: 0 }],
  usage: [{ minute: now, node: "n", ...decisions }],
  replays: [{ customerId, operationId: "op_A", count: 1 }],
};
export const logBatch = (lists) => ({
  requests: [],
  traffic: [],
  usage: [],
  replays: [],
  usedApiKeys: [],
  now,
  ...lists,
});
const logged = ["appendLog", logBatch({ requests: [request], usedApiKeys: ["key_A"] })];

const session = {
  ...{ id: "ses_A", kind: "session", hash: "h", hint: "", name: "A", role: "admin", userId: null },
  ...{ createdAt: now, expiresAt: later },
};
const granted = [
  "applyChange",
  {
    change: "grantCredit",
    args: { id: customerId, amount: 5, expiresAt: null, note: null, reference: null, apis: [], now },
    key: { hash: "h", fingerprint: "f" },
    actor: { id: "usr_A", name: "A", role: "admin" },
    audit: { id: "aud_A", at: now, action: "credits.grant", requestId: null, address: null },
  },
];

const conditions = [toReport({ type: "upstream.down", api: "shop", subject: "backend" }, now)];
const raised = ["updateAttention", { node: "n", now, events: [], conditions, counts: null }];
const theAlert = (args) => async (store) => ({ ...(await store.read.dueAlerts({ now, limit: 1 }))[0], ...args });

export const OPERATING = {
  appendLog: [logged],
  "appendLog of an amendment": [logged, ["appendLog", logBatch({ amended: [{ ...request, outcome: "cut" }] })]],
  "appendLog of sums": [claimed, ["appendLog", logBatch(sums), { repeats: true }]],
  pruneLog: [logged, ["appendLog", logBatch(sums)], ["pruneLog", { before: now + DAY, limit: 10 }]],
  applyChange: [granted],
  insertCredential: [["insertCredential", session, { refusesRepeat: true }]],
  pruneOps: [granted, ["insertCredential", session], ["pruneOps", { now: now + 2 * DAY, limit: 10 }]],
  updateAttention: [raised],
  leaseAlert: [raised, ["leaseAlert", theAlert({ now, leaseMs: 1000 })]],
  postponeAlert: [raised, ["postponeAlert", theAlert({ runAt: later, failures: 1, error: "Down" })]],
  deleteAlert: [raised, ["deleteAlert", theAlert()]],
  pruneAlerts: [raised, ["pruneAlerts", { beforeId: idBoundary("alr", later), limit: 10 }]],
};

import { PASSES } from "../../../domain/erasure/passes.ts";
import { customerId, jobIds, later, now, queued, started } from "./fixtures.ts";

const change = (change, args) => [
  "applyChange",
  {
    ...{ change, args, key: { hash: change, fingerprint: "f" }, actor: { id: "usr_A", name: "A", role: "admin" } },
    audit: { id: `aud_${change}`, at: now, action: change, requestId: null, address: null },
  },
];

const node = { name: "n", configDigest: null, configLoadedAt: now, startedAt: now, seenAt: now };
const recorded = ["recordNode", { node, forgetBefore: 0 }];

const pause = { id: "pau_A", api: "shop", route: "", message: "Later", createdAt: now };
const paused = ["startJob", { ...started[1], pauses: [pause] }];

const erasing = [
  change("updateCustomer", { id: customerId, patch: { disabled: true }, apis: [], now }),
  change("eraseCustomer", { id: customerId, lastRoundAt: later, now }),
];
const step = ["eraseSome", { id: customerId, now }];

export const SYSTEM = {
  recordNode: [recorded],
  removeNode: [recorded, ["removeNode", { name: "n" }]],
  "applyChange of a pause": [change("createPause", { pause })],
  "startJob under a pause": [queued, paused],
  resumeJob: [queued, paused, ["resumeJob", jobIds]],
  "applyChange of an erasure": erasing,
  eraseSome: [...erasing, [...step, { repeats: true }]],
  endErasureRound: [...erasing, ...PASSES.map(() => step), ["endErasureRound", { id: customerId }]],
};

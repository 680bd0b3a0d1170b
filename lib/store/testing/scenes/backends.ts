import { answer, claim, effects, lease, now } from "./fixtures.ts";

const { customerId, operationId } = lease;
const request = { method: "POST", target: "/x", headers: {} };
const held = [
  ["claim", claim({ request, requestBody: new Uint8Array([1]) })],
  ["lapse", { customerId, operationId, now: now + 1000 }],
];
const asked = [
  "beginAsk",
  { customerId, operationId, early: true, timeoutMs: 1, leaseMs: 1000, node: "n", now: now + 1000 },
];
const said = (said) => [
  "settleAsk",
  { ...lease, ask: 1, node: "n", askedAt: now + 1000, believedFrom: now + 2, said, now: now + 1001 },
];
const ending = { state: "completed", uncertain: false, answer };

export const BACKENDS = {
  recordTargetChange: [
    ["recordTargetChange", { api: "shop", url: "u", state: "down", reason: "r", node: "n", at: now }],
  ],
  dropRequestUnlessHeld: [
    ...held,
    asked,
    said({ finding: "not_run" }),
    ["dropRequestUnlessHeld", { customerId, operationId, now }],
  ],
  beginAsk: [...held, asked],
  "settleAsk with an answer": [...held, asked, said({ finding: "answer", status: 201, ending, effects })],
  "settleAsk with not_run": [...held, asked, said({ finding: "not_run" })],
  "settleAsk with no news": [...held, asked, said({ finding: "unknown", detail: null })],
};

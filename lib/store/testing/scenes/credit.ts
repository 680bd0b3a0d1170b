import { DAY } from "../../../base/util/time.ts";
import { answer, claim, claimed, customerId, effects, later, lease, now } from "./fixtures.ts";

/** With no idempotency key, so that only the change's own guard keeps a race from repeating it. */
const change = (name, args) => ({
  change: name,
  args: { id: customerId, note: null, reference: "r", apis: [], now, ...args },
  key: null,
  actor: { id: "usr_A", name: "A", role: "admin" },
  audit: { id: `aud_${name}`, at: now, action: name, requestId: null, address: null },
});

const pack = ["applyChange", change("grantCredit", { amount: 5, expiresAt: now + 1 })];
const settled = (now) => [
  "settle",
  { ...lease, now, state: "completed", uncertain: false, answer, effects, log: null },
];
const terms = { ...claim().terms, allowance: 10 };

async function reversal(store) {
  const [grant] = await store.report.listLedger({ customerId, reference: "r", limit: 1 });
  return change("reverseGrant", { id: grant.id });
}

export const CREDIT = {
  "a grant under a reference": [pack],
  "a debit under a reference": [["applyChange", change("takeBackCredit", { amount: 1 })]],
  "a refund": [claimed, settled(now), ["applyChange", change("refundCharge", { id: "op_A" })]],
  "a reversal": [pack, ["applyChange", reversal]],
  "catchUpBooks in a new month": [pack, ["catchUpBooks", { customerId, terms, now: now + 31 * DAY }]],
  "claim with an allowance": [["claim", claim({ terms })]],
  "settle from credit that has expired since": [pack, claimed, settled(later)],
};

import { setTimeout as sleep } from "node:timers/promises";
import { createRandom } from "./random.ts";
import { until } from "./system.ts";

/** Short, so that packs expire while calls have them reserved. */
const PACK_LIFE_MS = 3000;
const PAUSE_MS = 100;

/**
 * Plays a payment provider while the faults go on. It grants packs that expire, sends each until it is acknowledged and
 * then once more, and charges some back. Returns the payments, each with the entries that it was told of.
 */
export async function makePayments({ nodes }, customers, { seed, count, goesOn }) {
  const payments = [];

  async function post(random, path, body) {
    let answer;
    const isFinal = async () => {
      answer = await nodes[random.below(nodes.length)].ops(`POST ${path}`, { body: body() }).catch(() => undefined);
      // A pack that waited out a frozen node may have passed its date, and goes again with a new one.
      return answer?.status < 500 && answer.json.fields?.[0]?.field !== "expires_at";
    };
    // A payment that got no final answer has no entry's ID, which the audit reports.
    return (await until(isFinal)) ? answer.json : {};
  }

  while (goesOn()) {
    const random = createRandom(seed, -1 - payments.length);
    // Never the first customer, who is there to run out of credit.
    const customer = 1 + random.below(customers.length - 1);
    const [reference, amount] = [`pay_${payments.length}`, 1 + random.below(40)];
    const pack = () => ({ reference, amount, expires_at: new Date(Date.now() + PACK_LIFE_MS).toISOString() });
    const grant = () => post(random, `/customers/${customers[customer].id}/credits`, pack);

    const first = await grant();
    const chargedBack = random.below(4) === 0;
    if (chargedBack) await post(random, `/ledger/${first.id}/reverse`, () => ({ note: "Chargeback" }));
    payments.push({ customer, reference, chargedBack, entryIds: [first.id, (await grant()).id] });
    count("Payments, each sent twice or more");
    await sleep(PAUSE_MS);
  }
  return payments;
}

export function judgePayment({ reference, chargedBack, entryIds }, ledger) {
  const grants = ledger.filter((entry) => entry.reference === reference);
  if (grants.length !== 1) return `${reference} was granted ${grants.length} times`;
  if (entryIds.some((id) => id !== grants[0].id)) return `${reference} was answered with ${entryIds.join(" and ")}`;
  const reversals = ledger.filter(({ kind, grantId }) => kind === "reversal" && grantId === grants[0].id);
  return reversals.length !== Number(chargedBack) && `${reference} was reversed ${reversals.length} times`;
}

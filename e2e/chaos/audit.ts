import { judgePayment } from "./payments.ts";
import { creditsOf, ESTIMATE, RATE, unitsOf } from "./workload.ts";

const sum = (entries) => entries.reduce((total, { amount }) => total + amount, 0);

/** Compares what clients heard and what Oncegate's books say with the backend's own record. */
export function audit({ operations, witness, clients, payments, leaks }, { accounts, jobs, logged, selfCheck }) {
  const checks = [];
  /** `judge` returns what is wrong with an item, if anything is. */
  const check = (name, items, judge) =>
    checks.push({ name, checked: items.length, violations: items.flatMap((item, i) => judge(item, i) || []) });
  const checkEach = (name, applies, judge) =>
    check(name, operations.filter(applies), (operation) => {
      const fault = judge(operation, witness.runsOf(operation));
      return fault && `Operation ${operation.n} (${operation.path}) ${fault}`;
    });

  const resultOf = ({ results }) => [...results][0] ?? "";
  const bodyOf = (operation) => JSON.parse(resultOf(operation).slice(4));
  const succeeded = (operation) =>
    operation.kind.job ? jobs.get(operation)?.status === "completed" : resultOf(operation).startsWith("201");

  checkEach(
    "No operation ran twice unless retrySafe",
    ({ kind }) => !kind.retrySafe,
    (_, runs) => runs.length > 1 && `ran ${runs.length} times`,
  );
  checkEach(
    "An SDK's retry began new work only after an answer was lost on its way",
    ({ kind }) => kind.sdk,
    ({ lostAt }, runs) => {
      const answeredAt = Math.min(...runs.map((run) => run.answeredAt ?? Number.POSITIVE_INFINITY));
      const operations = new Set(runs.map(({ operationId }) => operationId)).size;
      return operations > 1 + lostAt.filter((at) => at >= answeredAt).length && `was ${operations} operations`;
    },
  );
  checkEach(
    "No key with recover needed the operator, or lost its run",
    ({ kind }) => kind.recovers,
    (operation, runs) =>
      (operation.neededOperator && "was left held") || (runs.length > 0 && !succeeded(operation) && "ran unanswered"),
  );
  checkEach(
    "Every rerun kept its operation ID",
    (operation) => operation.kind.retrySafe && !operation.kind.sdk && witness.runsOf(operation).length > 1,
    (_, runs) => new Set(runs.map(({ operationId }) => operationId)).size > 1 && "ran under several IDs",
  );
  checkEach(
    "Each acknowledged answer replays unchanged",
    ({ kind, results }) => !kind.keyless && results.size > 0,
    ({ results, last }) => (results.size > 1 || last !== "result") && `got ${[...results].join(", ")}; at last ${last}`,
  );
  checkEach(
    "Each result is of the customer's own run",
    (operation) => !operation.kind.inProcess && succeeded(operation),
    (operation, runs) => {
      const text = JSON.stringify(operation.kind.job ? jobs.get(operation).result : bodyOf(operation));
      const run = runs.find((run) => run.text === text);
      return run?.customerId !== accounts[operation.customer].id && `has the result ${text}`;
    },
  );

  // Each operation takes its entries out of this, so those that are left have no explanation.
  const unexplained = accounts.map(({ ledger }) => {
    const entries = new Map();
    for (const entry of ledger) entries.set(entry.operationId, [...(entries.get(entry.operationId) ?? []), entry]);
    entries.delete(null);
    return entries;
  });
  /** Its whole amounts depend on the fraction that was carried, and so are checked for each customer below. */
  function judgeMetered(operation, runs, entries) {
    const paid = entries.filter(({ units }) => units > 0);
    const wrong = paid.find(({ units, estimated, cost }) => {
      const isDue = units === (estimated ? ESTIMATE : unitsOf(operation.n));
      return !isDue || cost !== `${(units * RATE) / 100}`;
    });
    if (wrong) return `has the entry ${JSON.stringify(wrong)}`;
    // A stream that the backend cut is charged what it had reported, if that arrived.
    const mayBeCharged = succeeded(operation) || (operation.kind.streamed && runs.some(({ cut }) => cut));
    const most = operation.kind.sdk ? new Set(paid.map(({ operationId }) => operationId)).size : 1;
    const isSound = paid.length >= Number(succeeded(operation)) && paid.length <= (mayBeCharged ? most : 0);
    return !isSound && `was charged in ${paid.length} entries`;
  }
  function judgeCharges(operation, runs) {
    const { kind, customer, last } = operation;
    const ids = kind.inProcess && succeeded(operation) ? [bodyOf(operation)] : runs;
    const entries = ids.flatMap(({ operationId }) => {
      const own = unexplained[customer].get(operationId) ?? [];
      unexplained[customer].delete(operationId);
      return own;
    });
    if (kind.metered) return judgeMetered(operation, runs, entries);
    // Without a key, a success whose answer or commit went unheard cannot be asked about again.
    const unknowable = kind.keyless && (last === "no_answer" || last === "unavailable");
    // A stream that both sides broke off is charged if the caller was first, which only the gateway can tell.
    const cutByBoth = kind.streamed && operation.client === "hangUp" && runs.some(({ cut }) => cut);
    const allowed = succeeded(operation) ? [kind.price] : unknowable || cutByBoth ? [0, kind.price] : [0];
    // Each operation that an SDK began is charged at most once, and the check above bounds their number.
    const charged = new Set(entries.map(({ operationId }) => operationId)).size;
    if (kind.sdk && charged > 1 && charged === entries.length && -sum(entries) === charged * kind.price) return false;
    const charges = entries.filter((entry) => entry.kind === "charge").length;
    return (charges > 1 || !allowed.includes(0 - sum(entries))) && `was charged ${-sum(entries)} in ${charges} entries`;
  }
  checkEach("Each success was charged exactly once", succeeded, judgeCharges);
  checkEach("No other operation was charged", (operation) => !succeeded(operation), judgeCharges);

  check("Balances equal ledgers, and none is below zero", accounts, ({ balance, ledger }, i) => {
    if (unexplained[i].size > 0) return `Customer ${i} has ${unexplained[i].size} charges for nothing`;
    const granted = sum(ledger.filter(({ kind, reference }) => kind === "grant" && reference === null));
    const sound = balance === sum(ledger) && balance >= 0 && granted === creditsOf(i);
    return !sound && `Customer ${i} has a balance of ${balance}, and a ledger of ${sum(ledger)}`;
  });
  check("Metered charges are the whole part of their exact sum", accounts, ({ ledger, quotas }, i) => {
    const metered = ledger.filter(({ cost }) => cost !== undefined);
    const units = metered.reduce((total, entry) => total + entry.units, 0);
    const sound = sum(metered) + Math.floor((units * RATE) / 100) === 0 && quotas.units.active === units;
    return (
      !sound && `Customer ${i} was charged ${-sum(metered)} and counted ${quotas.units.active}, for ${units} units`
    );
  });
  check("Each payment was granted once, and each chargeback reversed once", payments, (payment) =>
    judgePayment(payment, accounts[payment.customer].ledger),
  );
  check("Quotas and records match the successes", accounts, ({ quotas, notes }, i) => {
    const count = (path) => operations.filter((each) => each.customer === i && each.path === path && succeeded(each));
    const [found, expected] = [
      `${quotas.order.active} and ${notes}`,
      `${count("orders").length} and ${count("notes").length}`,
    ];
    return found !== expected && `Customer ${i} has ${found} orders and notes, not ${expected}`;
  });
  checks.push({ name: "No reservation leaked", checked: accounts.length, violations: leaks });
  checkEach(
    "Every job ended, with no run beyond its attempts",
    (operation) => jobs.has(operation),
    (operation, runs) => {
      const { status, attempts } = jobs.get(operation);
      const sound = (status === "completed" || status === "failed") && runs.length <= attempts;
      return !sound && `is ${status} after ${attempts} attempts and ${runs.length} runs`;
    },
  );
  check(
    "Each acknowledged call is in the request log",
    clients.acknowledged,
    (id) => !logged.has(id) && `${id} is not`,
  );
  checks.push({ name: "Every operation got a final answer", checked: operations.length, violations: clients.oddities });
  check("Oncegate's own check agrees", [selfCheck], ({ ok, problems }) => !ok && JSON.stringify(problems));
  return checks;
}

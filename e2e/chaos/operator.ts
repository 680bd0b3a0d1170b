import { until } from "./system.ts";
import { numberOf } from "./workload.ts";

// Everything here goes through the ops API or a customer's own routes. Nothing looks into the store.

async function ask(call, line, options) {
  const { status, json, text } = await call(line, options);
  if (status !== 200) throw new Error(`${line} answered ${status} ${text}`);
  return json;
}

async function listAll(ops, path, keep = (row) => row) {
  const rows = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await ask(ops, `GET ${path}${path.includes("?") ? "&" : "?"}limit=200${cursor}`);
    rows.push(...page.data.map(keep));
    cursor = page.has_more ? `&cursor=${encodeURIComponent(page.next_cursor)}` : null;
  }
  return rows;
}

async function inParallel(items, visit) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await visit(item);
  };
  await Promise.all(Array.from({ length: 16 }, worker));
}

/** Waits for the last jobs and leases, until only `held` operations reserve anything. Says what else still does. */
export async function findLeaks({ customers }, held) {
  let leaks;
  await until(async () => {
    leaks = [];
    for (const [i, customer] of customers.entries()) {
      const own = held.filter((operation) => operation.customer === i);
      const price = own.reduce((total, { kind }) => total + kind.price, 0);
      const orders = own.filter(({ path }) => path === "orders").length;
      const { reserved, quotas } = await customer.account();
      if (reserved === price && quotas.order.reserved === orders) continue;
      leaks.push(
        `Customer ${i} has ${reserved} and ${quotas.order.reserved} reserved, for holds of ${price} and ${orders}`,
      );
    }
    return leaks.length === 0;
  });
  return leaks;
}

/** Gives `recover` time to settle its held keys with no retry to prompt it. */
export async function awaitRecovery({ ops }) {
  const held = `GET /idempotency-keys?state=held&route=${encodeURIComponent("POST /transfers")}&limit=1`;
  await until(async () => (await ask(ops, held)).data.length === 0);
  return (await listAll(ops, "/audit?action=idempotency_key.recover")).length;
}

/** Does what an operator would: asks the backend whether each held operation ran, and tells Oncegate. */
export async function resolveHeld({ ops, customers, operations, witness }) {
  await inParallel(await listAll(ops, "/idempotency-keys?state=held"), async ({ id, key, customer_id }) => {
    const customer = customers.findIndex(({ id }) => id === customer_id);
    const operation = operations[numberOf(customer, key)];
    // Its result was acknowledged, so it should not be held, and resolving it would hide that.
    if (operation.results.size > 0) return;
    operation.neededOperator = true;
    const [run] = witness.runsOf(operation);
    // An operator who finds that a stream was cut has no answer to give.
    const body =
      run?.cut && operation.kind.streamed
        ? { state: "completed", status: 400, charge: false }
        : run
          ? { state: "completed", status: run.status, body: JSON.parse(run.text), charge: run.status === 201 }
          : { state: "retryable" };
    await ask(ops, `POST /idempotency-keys/${id}/resolve`, { body });
  });
}

/** All that Oncegate says has happened. */
export async function readBooks({ ops, customers, operations }) {
  const accounts = [];
  for (const { id, account, call } of customers) {
    const entry = ({ id, kind, amount, reference, operation_id, grant_id, cost, usage, estimated }) => ({
      id,
      kind,
      amount,
      reference,
      operationId: operation_id,
      grantId: grant_id,
      ...(cost !== null && { cost, units: usage.units ?? 0, estimated }),
    });
    const ledger = await listAll(ops, `/customers/${id}/ledger`, entry);
    accounts.push({ ...(await account()), ledger, notes: (await ask(call, "GET /notes")).count });
  }

  const jobs = new Map();
  await inParallel(
    operations.filter(({ kind, results }) => kind.job && results.size > 0),
    async (operation) => {
      const [, jobId] = [...operation.results][0].split(" ");
      jobs.set(operation, (await customers[operation.customer].call(`GET /v1/jobs/${jobId}`)).json);
    },
  );
  const logged = new Set(await listAll(ops, "/requests?outcome=executed", ({ id }) => id));
  return { accounts, jobs, logged, selfCheck: await ask(ops, "GET /check") };
}

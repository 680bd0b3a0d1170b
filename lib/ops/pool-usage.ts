import type { MinutePosition, UsageFilter } from "../../db/queries/usage.ts";
import type { Customer } from "../../db/tables/index.ts";
import type { Rule } from "../base/limits/types.ts";
import { sumOf } from "../base/util/group.ts";
import { iso, MINUTE, SECOND } from "../base/util/time.ts";
import { planInForce, toCaller } from "../domain/customers/caller.ts";
import type { recentCallers } from "../domain/log/usage.ts";
import { recentSince } from "../runtime/recount.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** `before` is the `position` of the last row of the page before. */
type Page = { before?: string; limit: number };
type Recent = Awaited<ReturnType<typeof recentCallers>>[number];

/** Gives the rules in force for a customer's calls with an API key, by pool. */
async function ruleFinder({ config: { apis }, directory }: Runtime) {
  const edits = await directory.planEdits();
  return (customer: Customer, apiKeyId: string): Map<string, Rule> => {
    const api = apis.find(({ name }) => name === customer.api);
    const plan = api && planInForce(api, customer.plan, edits, customer.overrides);
    return plan ? toCaller(api, customer, plan, { apiKeyId: apiKeyId || null, user: null }).pools : new Map();
  };
}

const describe = (customer: Customer, rule: Rule | undefined) => ({
  api: customer.api,
  customer_id: customer.id,
  customer_name: customer.name,
  plan: customer.plan,
  limit: rule?.limit ?? null,
  burst: rule?.burst ?? null,
  window_seconds: rule ? rule.windowMs / SECOND : null,
});

/** One for each counter: where the contract counts per customer, its API keys share one. */
function countersOf(
  { customer, seen, apiKeys }: Recent,
  rulesOf: Awaited<ReturnType<typeof ruleFinder>>,
  idleToo: boolean,
) {
  const keyIds = new Set([...seen.map(({ apiKeyId }) => apiKeyId), ...apiKeys.map(({ id }) => id)]);
  const rules = [...(keyIds.size > 0 ? keyIds : [""])].flatMap((id) => [...rulesOf(customer, id).values()]);
  const distinct = new Map(rules.map((rule) => [`${customer.id} ${rule.apiKeyId ?? ""} ${rule.pool}`, rule]));
  return [...distinct].flatMap(([position, rule]) => {
    const shares = ({ apiKeyId }: Recent["seen"][number]) =>
      rulesOf(customer, apiKeyId).get(rule.pool)?.apiKeyId === rule.apiKeyId;
    const calls = seen.filter((row) => row.pool === rule.pool && shares(row));
    const refusals = {
      window_refusals: sumOf(calls, ({ windowRefusals }) => windowRefusals),
      burst_refusals: sumOf(calls, ({ burstRefusals }) => burstRefusals),
    };
    return idleToo || calls.length > 0 ? [{ position, rule, customer, refusals }] : [];
  });
}

/** What the counters say now. They cannot be listed, so the rollups say which to ask. */
export async function usageNow(runtime: Runtime, given: Partial<UsageFilter>, { before, limit }: Page, now: number) {
  const filter = { since: recentSince(runtime, now), ...given };
  const rulesOf = await ruleFinder(runtime);
  const found: ReturnType<typeof countersOf> = [];
  // A batch starts with the customer at which the last one ended.
  const batch = limit + 1;
  for (let last = before; found.length < limit; ) {
    const callers = await runtime.store.report.recentCallers({ ...filter, from: last?.split(" ")[0], limit: batch });
    const counters = callers
      .flatMap((caller) => countersOf(caller, rulesOf, filter.customer !== undefined))
      .filter(
        ({ position, rule }) => (last === undefined || position < last) && (filter.pool ?? rule.pool) === rule.pool,
      )
      .filter(({ refusals }) => !filter.refused || refusals.window_refusals + refusals.burst_refusals > 0);
    found.push(...counters.sort((a, b) => (a.position < b.position ? 1 : -1)));
    if (callers.length < batch) break;
    last = callers.at(-1)?.customer.id;
  }

  const page = found.slice(0, limit);
  const usages = await runtime.counters.usage(
    page.map(({ rule }) => rule),
    now,
  );
  return page.map(({ position, rule, customer, refusals }, index) => {
    const { used = 0, resetAt = now } = usages[index] ?? {};
    const counter = { minute: null, api_key_id: rule.apiKeyId, pool: rule.pool, used, reset_at: iso(resetAt) };
    return { position, item: { ...describe(customer, rule), ...counter, ...refusals } };
  });
}

/** Each API key's calls in each minute. The rollups keep no limit, so it is the one in force now. */
export async function usagePerMinute(runtime: Runtime, filter: UsageFilter, { before, limit }: Page) {
  const position = before === undefined ? undefined : readPosition(before);
  const { rows, customers } = await runtime.store.report.usageByMinute({ ...filter, before: position, limit });
  const rulesOf = await ruleFinder(runtime);
  return rows.flatMap(({ minute, customerId, apiKeyId, pool, admitted, windowRefusals, burstRefusals }) => {
    const customer = customers.find(({ id }) => id === customerId);
    if (!customer) return [];
    const item = {
      ...describe(customer, rulesOf(customer, apiKeyId).get(pool)),
      ...{ minute: iso(minute), api_key_id: apiKeyId || null, pool, used: admitted, reset_at: iso(minute + MINUTE) },
      ...{ window_refusals: windowRefusals, burst_refusals: burstRefusals },
    };
    return [{ position: [minute, customerId, apiKeyId, pool].join(" "), item }];
  });
}

function readPosition(text: string): MinutePosition {
  const [minute = "", customerId = "", apiKeyId = "", pool = ""] = text.split(" ");
  return [Number.parseInt(minute, 10) || 0, customerId, apiKeyId, pool];
}

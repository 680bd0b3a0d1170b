import { DAY, dayOf, HOUR, iso, monthOf } from "../../lib/base/util/time.ts";
import { fetchOps, ops } from "../servers/oncegate.ts";

/** No page reads these unasked. */
const NOT_FOR_PAGES = /^\/(check|metrics|openapi\.json)$/;

type Request = { id: string; api_key_id: string; operation_id: string; key: string };

const first = async <Item = { id: string }>(url: string, path: string) => {
  const [item] = (await ops<{ data: Item[] }>(url, path)).data;
  if (!item) throw new Error(`The store has nothing for ${path}. It needs more rows.`);
  return item;
};

const ago = (ms: number) => iso(Date.now() - ms);
const RANGES = () => [DAY, 4 * DAY, 7 * DAY, 30 * DAY].map((ms) => `since=${ago(ms)}`);
const MONTHS = () => [0, 29 * DAY].map((ms) => `month=${monthOf(Date.now() - ms)}`);
const withEach = (queries: Record<string, string[]>) =>
  Object.entries(queries).flatMap(([path, each]) => [...new Set(each)].map((query) => `${path}?${query}`));

/** Values that are common, rare and absent. */
const REQUEST_FILTERS = () => [
  ...["route=POST /v1/orders", "route=POST /v1/refunds", "route=(none)", "key=no-such-key"],
  ...["status=201", "status=204", "status=500", "status=5xx", `status=4xx,5xx&since=${ago(7 * DAY)}`],
  ...["outcome=replayed", "outcome=conflict", "outcome=error", `until=${ago(20 * DAY)}`],
];
const PASTED = ["no-such-key", '{"detail":"No call has ever failed with this message"}'];

/** Every read that the ops API describes and that needs no input, so that a new page's is measured unasked. */
async function plainReads(url: string): Promise<string[]> {
  const { paths } = await ops<{ paths: Record<string, { get?: object }> }>(url, "/openapi.json");
  const reads = [];
  for (const [fullPath, { get }] of Object.entries(paths)) {
    const path = fullPath.replace("/api/ops/v1", "");
    if (get && !path.includes("{") && !NOT_FOR_PAGES.test(path) && (await fetchOps(url, path)).ok) reads.push(path);
  }
  return reads;
}

/** The dashboard's reads over all customers. */
export async function sharedReads(url: string): Promise<string[]> {
  const one = (filter: string) => first<Request>(url, `/requests?${filter}`);
  const [recent, old] = [await one("route=POST /v1/orders&status=201"), await one(`until=${ago(29 * DAY)}`)];
  const explained = [recent, old, await one("outcome=conflict"), await one("outcome=rate_limited")];
  return [
    ...(await plainReads(url)),
    ...explained.map(({ id }) => `/requests/${id}`),
    `/idempotency-keys/${recent.operation_id}`,
    `/jobs/${(await first(url, "/jobs")).id}`,
    `/webhook-deliveries/${(await first(url, "/webhook-deliveries")).id}`,
    ...withEach({
      "/traffic": [...RANGES(), `api=shop&since=${ago(30 * DAY)}`],
      "/requests": [
        ...REQUEST_FILTERS(),
        ...["api=shop", "api=other", "pool=exports", "pool=other", `operation=${recent.operation_id}`],
        `key=${recent.key}`,
      ],
      "/idempotency-keys": [
        ...["api=other", "route=POST /v1/refunds", "status=500", `key=${recent.key}`, `until=${ago(HOUR)}`],
        ...["state=completed", "state=running", "state=held"],
      ],
      "/conflicts": [...RANGES(), "route=POST /v1/refunds"],
      "/double-charges": ["within_minutes=1440", `until=${ago(20 * DAY)}`],
      "/jobs": ["api=other", "type=other", "status=completed", "status=failed"],
      "/jobs/counts": ["api=shop", "type=report", `since=${ago(30 * DAY)}`],
      "/webhook-deliveries": ["api=other", "type=job.failed", "type=balance.low", "status=failed"],
      "/webhook-deliveries/counts": ["api=shop", "api=other", "type=job.failed"],
      "/usage": [...RANGES().flatMap((range) => [range, `${range}&summed=true&limit=200`]), "pool=exports"],
      "/usage/history": [...RANGES(), `api=shop&since=${ago(30 * DAY)}`],
      "/customers": ["q=shop 42", "q=émile", "plan=other"],
      "/statements": MONTHS(),
      "/statements/totals": MONTHS(),
      "/metered-usage": MONTHS(),
      "/audit": ["action=customer.erase", "actor=nobody"],
      "/search": [recent.id, old.id, recent.key, "Shop 42", ...PASTED].map((text) => `q=${text}`),
    }),
  ];
}

/** The reads about one customer: the dashboard's, and its own in the portal. */
export async function customersReads(url: string, id: string) {
  const customer = `customer=${id}`;
  const request = await first<Request>(url, `/requests?${customer}&route=POST /v1/orders&status=201`);
  const [job] = (await ops<{ data: { id: string }[] }>(url, `/jobs?${customer}`)).data;
  const filters = [...REQUEST_FILTERS(), `api_key=${request.api_key_id}`];
  const own = (queries: string[]) => queries.map((query) => `${customer}&${query}`);
  const ledger = ["kind=grant", "kind=charge", `until=${ago(20 * DAY)}`];
  const lists = ["idempotency-keys", "conflicts", "double-charges", "jobs", "jobs/counts", "usage", "audit"];

  const dashboard = [
    ...["", "/api-keys", "/webhooks", "/ledger"].map((part) => `/customers/${id}${part}`),
    ...[...lists, "webhook-deliveries", "webhook-deliveries/counts"].map((list) => `/${list}?${customer}`),
    ...withEach({
      [`/customers/${id}/activity`]: RANGES(),
      [`/customers/${id}/ledger`]: ledger,
      "/requests": own(filters),
      "/idempotency-keys": own(["state=held", "status=500"]),
      "/usage": own([`since=${ago(30 * DAY)}`, `since=${ago(30 * DAY)}&summed=true`]),
      "/usage/history": own([...RANGES(), `pool=standard&since=${ago(30 * DAY)}`]),
      "/statements": own(MONTHS()),
      "/metered-usage": own(MONTHS()),
    }),
  ];
  const portal = [
    ...["/session", "/account", "/retry-bugs", "/requests", "/ledger", "/jobs", "/api-keys", "/webhooks"],
    ...["/webhook-deliveries", `/requests/${request.id}`, ...(job ? [`/jobs/${job.id}`] : [])],
    ...withEach({
      "/usage": [29, 6].map((days) => `from=${dayOf(Date.now() - days * DAY)}`),
      "/requests": filters,
      "/search": [request.id, request.key, ...PASTED].map((text) => `q=${text}`),
      "/jobs": ["status=failed", "status=completed"],
      "/webhook-deliveries": ["status=failed"],
      "/statements": MONTHS(),
      "/ledger": ledger,
    }),
  ];
  return { dashboard, portal };
}

type Filters = Record<string, string | number | boolean | null | undefined>;

/** "?a=1", or nothing. Filters without a value are left out. */
export function queryString(filters: Filters = {}): string {
  const given = Object.entries(filters).filter(([, value]) => value !== undefined && value !== null && value !== "");
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/** `pagePath("requests", { outcome: "conflict" })` */
export const pagePath = (page: string, filters?: Filters) => `/dashboard${page && `/${page}`}${queryString(filters)}`;

const lastFilters = new Map<string, Filters>();

export const rememberFilters = (path: string, filters: Filters) => void lastFilters.set(path, filters);

/** A list as it was last left, for going back to it from one of its rows. */
export const withLastFilters = (path: string) => path + queryString(lastFilters.get(path));

const PAGES_BY_PREFIX = new Map([
  ["req", "requests"],
  ["op", "idempotency-keys"],
  ["job", "jobs"],
  ["cus", "customers"],
]);

/** Where an ID leads, if anywhere. */
export function pathOfId(id: string): string | undefined {
  const [prefix = ""] = id.split("_");
  if (prefix === "key") return pagePath("requests", { api_key: id });
  if (prefix === "whk") return pagePath("webhooks", { endpoint: id });
  if (prefix === "aud") return pagePath("audit", { open: id });
  if (prefix === "dlv") return pagePath("webhooks", { open: id });
  const page = PAGES_BY_PREFIX.get(prefix);
  return page && pagePath(`${page}/${encodeURIComponent(id)}`);
}

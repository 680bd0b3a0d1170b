/** Where `?next=` leads after signing in: a page of the dashboard, whatever a link says. */
export function destination({ origin, search }: Pick<Location, "origin" | "search">): string {
  const next = new URLSearchParams(search).get("next") ?? "";
  const url = URL.canParse(next, origin) ? new URL(next, origin) : null;
  const ours = url?.origin === origin && /^\/dashboard(\/|$)/.test(url.pathname);
  return ours ? url.pathname + url.search : "/dashboard";
}

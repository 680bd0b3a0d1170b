import { useApis } from "@/components/ops";
import { Card, type Column, DataTable, formatCount, formatSpan, pagePath, TONES } from "@/components/ui";
import { NONE } from "@/lib/ops/vocabulary";
import { SHARES } from "./outcomes";
import type { Traffic, TrafficProps } from "./traffic";

type Route = Traffic["routes"][number];

function Mix(route: Route) {
  const present = SHARES.filter(({ of }) => of(route) > 0);
  const words = present.map(({ label, of }) => `${label} ${formatCount(of(route))}`).join(", ");
  return (
    <span
      role="img"
      aria-label={words}
      title={words}
      className="my-1.5 flex h-1.5 min-w-24 gap-px overflow-clip rounded-full"
    >
      {present.map(({ label, tone, of }) => (
        <span key={label} className={TONES[tone].mark} style={{ flex: `${of(route)} 0 2px` }} />
      ))}
    </span>
  );
}

const API: Column<Route> = { header: "API", cell: ({ api }) => api, className: "text-muted" };
const ROUTE: Column<Route> = {
  header: "Route",
  grow: true,
  className: "md:w-1/2",
  cell: ({ route }) => (route ? <code>{route}</code> : <span className="text-muted">No route matched</span>),
};
const FIGURES: Column<Route>[] = [
  { header: "Outcomes", cell: (route) => <Mix {...route} /> },
  { header: "Calls", align: "right", cell: ({ calls }) => formatCount(calls) },
  { header: "Mean", align: "right", cell: ({ mean_ms }) => (mean_ms === null ? null : formatSpan(mean_ms)) },
];

export function BusiestRoutes({ traffic, scope, className }: TrafficProps) {
  const severalApis = useApis().length > 1 && !scope.api;
  return (
    <Card title="Busiest routes" flush className={className}>
      <DataTable
        label="Busiest routes"
        columns={[ROUTE, ...(severalApis ? [API] : []), ...FIGURES]}
        rows={traffic.routes}
        rowId={({ api, route }) => `${api} ${route}`}
        href={({ api, route }) => pagePath("requests", { ...scope, api: api ?? NONE, route: route ?? NONE })}
      />
    </Card>
  );
}

"use client";

import { ChartColumn } from "lucide-react";
import { useRouter } from "next/navigation";
import { UsageLines } from "@/components/billing/statement";
import {
  Card,
  type Column,
  DataTable,
  Empty,
  formatCount,
  Loaded,
  Money,
  plural,
  Segmented,
  type Tone,
  useChartedCost,
  useFilters,
  useMoney,
} from "@/components/ui";
import { formatUtcDay, type Series, stepRange, TimeChart } from "@/components/ui/chart";
import { groupBy, sumOf } from "@/lib/base/util/group";
import { DAY, dayOf, SECOND } from "@/lib/base/util/time";
import { type Output, portalPage, useRead, useVisit } from "./data";

type Usage = Output<"GET /usage">;
type Day = Usage["data"][number] & { at: string };

const PERIODS = ["7", "30", "90"].map((value) => ({ value, label: `${value} days` }));
const GROUPINGS = [
  { value: "route", label: "By route" },
  { value: "label", label: "By label" },
];
/** The dearest get a colour each, and the rest share one. */
const TONES: Tone[] = ["info", "busy", "unsure", "warn", "good"];

/**
 * What a day, or the whole period, cost by route or by label, the dearest first. Metered calls count at their exact
 * cost: by their whole charges, a day of small calls would look free.
 */
function partsOf({ routes, usage }: Usage | Day, by: string): [name: string | null, amount: number][] {
  const fixed = routes.filter(({ route }) => !usage.some((line) => line.route === route));
  const lines = [...usage, ...fixed.map(({ route, charged }) => ({ route, label: null, cost: charged }))];
  return [...groupBy(lines, ({ route, label }) => (by === "label" ? label : route))]
    .map(([name, alike]): [string | null, number] => [name, sumOf(alike, ({ cost }) => Number(cost))])
    .sort(([, a], [, b]) => b - a);
}

function seriesOf(usage: Usage, by: string): Series<Day>[] {
  const names = partsOf(usage, by).map(([name]) => name);
  const named = names.filter((name) => name !== null).slice(0, TONES.length);
  const others = names.filter((name) => name === null || !named.includes(name));
  const amountOf = (wanted: typeof names) => (day: Day) =>
    sumOf(partsOf(day, by), ([name, amount]) => (wanted.includes(name) ? amount : 0));
  const series = named.map(
    (label, i): Series<Day> => ({ label, tone: TONES[i] ?? "neutral", value: amountOf([label]) }),
  );
  return others.length > 0 ? [...series, { label: "Other", tone: "neutral", value: amountOf(others) }] : series;
}

export function Spending() {
  const api = useVisit().api.name;
  const router = useRouter();
  const money = useMoney();
  const formatCharted = useChartedCost(api);
  const { values, set } = useFilters(["days", "by"]);
  const days = PERIODS.find(({ value }) => value === values.days)?.value ?? "30";
  const from = dayOf(Date.now() - (Number(days) - 1) * DAY);
  const query = useRead("GET /usage", { from }, { keepPrevious: true });
  const usage = query.data;
  const hasLabels = !!usage?.usage.some(({ label }) => label);
  const by = hasLabels && values.by === "label" ? "label" : "route";

  const actions = (
    <>
      {hasLabels && <Segmented label="Group" options={GROUPINGS} value={by} onChange={(by) => set({ by })} />}
      <Segmented label="Period" options={PERIODS} value={days} onChange={(days) => set({ days })} />
    </>
  );
  const routeColumns: Column<Usage["routes"][number]>[] = [
    { header: "Route", grow: true, className: "w-2/3", cell: ({ route }) => <code>{route}</code> },
    { header: "Calls", align: "right", cell: ({ calls }) => formatCount(calls) },
    { header: "Charged", align: "right", cell: ({ charged }) => <Money amount={charged} api={api} /> },
  ];
  const total = usage && `${money(usage.charged, api)} for ${plural(usage.calls, "call")}, by UTC day.`;
  return (
    <Card title="Spending" description={total} actions={actions} flush>
      <Loaded query={query}>
        {(usage) =>
          usage.calls === 0 ? (
            <Empty icon={ChartColumn} title={`Nothing was charged in the last ${days} days`} />
          ) : (
            <>
              <div className="border-b p-4">
                <TimeChart
                  label="Spending by day"
                  height={220}
                  points={usage.data.map((day) => ({ ...day, at: `${day.day}T00:00:00Z` }))}
                  series={seriesOf(usage, by)}
                  format={formatCharted}
                  formatAt={formatUtcDay}
                  onPick={({ at }) => router.push(portalPage("requests", stepRange(at, DAY / SECOND)))}
                />
              </div>
              {by === "label" ? (
                <UsageLines api={api} lines={usage.usage} />
              ) : (
                <DataTable
                  label="Spending by route"
                  columns={routeColumns}
                  rows={usage.routes}
                  rowId={({ route }) => route}
                  href={({ route }) => portalPage("requests", { route })}
                />
              )}
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

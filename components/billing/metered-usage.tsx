"use client";

import type { ReactNode } from "react";
import { Card, type Tone, useChartedCost, useCost } from "@/components/ui";
import { formatUtcDay, type Series, TimeChart } from "@/components/ui/chart";
import { sumDecimals } from "@/lib/base/util/decimal";
import { groupBy, sumOf } from "@/lib/base/util/group";
import { DAY, dayOf, monthSpan } from "@/lib/base/util/time";
import { type UsageLine, UsageLines } from "./statement";

interface MeteredUsageProps {
  report: { totals: UsageLine[]; days: (UsageLine & { day: string })[] };
  api: string;
  month: string;
  actions?: ReactNode;
}

/** For the dearest few. The rest share the last. */
const SERIES_TONES: Tone[] = ["info", "good", "clash", "warn", "unsure", "neutral"];

const totalOf = (lines: UsageLine[]) => sumDecimals(lines.map(({ cost }) => cost));

/** A month's metered usage: its cost on each day, and its quantities in all. */
export function MeteredUsage({ report: { totals, days }, api, month, actions }: MeteredUsageProps) {
  const formatCost = useCost();
  const formatCharted = useChartedCost(api);
  const { start, end } = monthSpan(month);
  const points = Array.from({ length: (end - start) / DAY }, (_, i) => ({ at: start + i * DAY }));

  const routesOf = (label: string) => new Set(totals.filter((line) => line.label === label).map(({ route }) => route));
  const nameOf = ({ route, label }: UsageLine) =>
    label === null ? route : routesOf(label).size > 1 ? `${label}, ${route}` : label;
  const ranked = [...groupBy(days, nameOf)].sort(([, a], [, b]) => Number(totalOf(b)) - Number(totalOf(a)));
  if (ranked.length > SERIES_TONES.length) {
    const others = ranked.splice(SERIES_TONES.length - 1);
    ranked.push(["Others", others.flatMap(([, lines]) => lines)]);
  }
  const series = ranked.map(([label, lines], i): Series<{ at: number }> => {
    const byDay = groupBy(lines, ({ day }) => day);
    const value = ({ at }: { at: number }) => sumOf(byDay.get(dayOf(at)) ?? [], ({ cost }) => Number(cost));
    return { label, tone: SERIES_TONES[i] ?? "neutral", value, total: formatCost(totalOf(lines), api) };
  });

  return (
    <Card flush title="Metered usage" description="The exact cost of each UTC day, before refunds." actions={actions}>
      {totals.length === 0 ? (
        <p className="p-4 text-muted">Nothing was used in this month.</p>
      ) : (
        <>
          <div className="border-b p-4">
            <TimeChart
              label="Cost by day"
              {...{ points, series }}
              format={formatCharted}
              formatAt={formatUtcDay}
              height={160}
            />
          </div>
          <UsageLines lines={totals} api={api} />
        </>
      )}
    </Card>
  );
}

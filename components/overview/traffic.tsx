"use client";

import { useRouter } from "next/navigation";
import { type OpsOutput, useApis } from "@/components/ops";
import { Card, formatCount, formatSpan, None, pagePath, plural, Stat, Stats } from "@/components/ui";
import { stepRange, TimeChart } from "@/components/ui/chart";
import { formatAmount, type Unit } from "@/lib/base/util/amounts";
import { failuresOf, SHARES } from "./outcomes";

export type Traffic = OpsOutput<"GET /traffic">;
type Point = Traffic["points"][number];

export interface TrafficProps {
  traffic: Traffic;
  /** The page's filters, which every link passes on. */
  scope: Record<string, string | undefined>;
  className?: string;
}

const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });

/** One sum for each unit, since credits and currencies don't add up. */
function useAvoided({ charges_avoided }: Traffic): string[] {
  const apis = useApis();
  const sums = new Map<string, { unit: Unit; amount: number }>();
  for (const { api, amount } of charges_avoided) {
    const unit = apis.find(({ name }) => name === api)?.unit ?? "credits";
    const key = JSON.stringify(unit);
    sums.set(key, { unit, amount: amount + (sums.get(key)?.amount ?? 0) });
  }
  return [...sums.values()].map(({ amount, unit }) => formatAmount(amount, unit));
}

export function Figures({ traffic, scope }: TrafficProps) {
  const { calls, outcomes, latency_ms: latency, unlogged } = traffic;
  const [avoided = "None", ...others] = useAvoided(traffic);
  const rows = (outcome?: string) => pagePath("requests", { ...scope, outcome });
  const failures = failuresOf(traffic);
  const share = (count: number) => `${PERCENT.format(count / calls)} of calls`;
  return (
    <Stats>
      <Stat
        label="Calls"
        value={calls}
        hint={
          unlogged > 0
            ? `${formatCount(unlogged)} in a flood have no row`
            : `${formatCount(outcomes.executed)} executed`
        }
        href={rows()}
      />
      <Stat
        label="Failed, 5xx"
        tone={failures > 0 ? "bad" : "neutral"}
        value={<span className={failures > 0 ? "text-bad" : undefined}>{formatCount(failures)}</span>}
        hint={share(failures)}
        href={pagePath("requests", { ...scope, status: "5xx" })}
      />
      <Stat
        label="Replays"
        tone="info"
        value={outcomes.replayed}
        hint={share(outcomes.replayed)}
        href={rows("replayed")}
      />
      <Stat
        label="Charges avoided"
        tone="info"
        value={avoided}
        hint={others.length > 0 ? `and ${others.join(", ")}` : "by replaying"}
        href={pagePath("requests", { ...scope, outcome: "replayed", status: "2xx" })}
      />
      <Stat
        label="Conflicts"
        tone="clash"
        value={outcomes.conflict}
        hint={share(outcomes.conflict)}
        href={pagePath("conflicts", { ...scope, view: "each" })}
      />
      <Stat
        label="Rate limited"
        tone="warn"
        value={outcomes.rate_limited}
        hint={share(outcomes.rate_limited)}
        href={rows("rate_limited")}
      />
      <Stat
        label="Latency, p95"
        value={latency.p95 === null ? <None /> : formatSpan(latency.p95)}
        hint={latency.p50 !== null && `median ${formatSpan(latency.p50)}`}
        href={rows("executed")}
      />
    </Stats>
  );
}

/** Opens the requests of one step of a chart. */
function useOpenStep({ traffic, scope }: TrafficProps) {
  const router = useRouter();
  return ({ at }: Point) => router.push(pagePath("requests", { ...scope, ...stepRange(at, traffic.step_seconds) }));
}

export function OutcomeChart(props: TrafficProps) {
  const { traffic, scope, className } = props;
  const series = SHARES.filter(({ of }) => of(traffic) > 0).map(({ label, tone, of, rows }) => ({
    label,
    tone,
    value: (point: Point) => of(point),
    total: formatCount(of(traffic)),
    href: pagePath("requests", { ...scope, ...rows }),
  }));
  const step = (
    <span className="text-muted text-xs">{`per ${formatSpan(traffic.step_seconds * 1000).replace(/^1 /, "")}`}</span>
  );
  return (
    <Card title="Calls by outcome" actions={step} className={className}>
      <TimeChart
        label={`${plural(traffic.calls, "call")} over time`}
        points={traffic.points}
        series={series}
        onPick={useOpenStep(props)}
        height={236}
      />
    </Card>
  );
}

const PERCENTILES = [
  ["p50", "good"],
  ["p95", "info"],
  ["p99", "unsure"],
] as const;

export function LatencyChart(props: TrafficProps) {
  const { points, latency_ms: overall } = props.traffic;
  const series = PERCENTILES.map(([name, tone]) => ({
    label: name,
    tone,
    value: (point: Point) => point.latency_ms[name],
    total: overall[name] === null ? undefined : formatSpan(overall[name]),
  }));
  const note = <span className="text-muted text-xs">of executed calls</span>;
  return (
    <Card title="Latency" actions={note} className={props.className}>
      <TimeChart
        label="Latency over time"
        kind="lines"
        points={points}
        series={series}
        format={formatSpan}
        onPick={useOpenStep(props)}
      />
    </Card>
  );
}

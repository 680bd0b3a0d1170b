"use client";

import Link from "next/link";
import { Bar, CartesianGrid, ComposedChart, Line, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import { sumOf } from "@/lib/base/util/group";
import { Dot } from "./badge";
import { formatCount, formatMinute, type Instant } from "./format";
import { ticksFor } from "./ticks";
import type { Tone } from "./tones";

export interface Series<Point> {
  label: string;
  tone: Tone;
  value(point: Point): number | null;
  /** For the legend: a figure, and the rows behind it. */
  total?: string;
  href?: string;
}

interface TimeChartProps<Point> {
  label: string;
  /** Evenly spaced, oldest first. */
  points: Point[];
  series: Series<Point>[];
  /** Bars are stacked. */
  kind?: "bars" | "lines";
  limit?: number;
  format?(value: number): string;
  /** By default the local time, to the minute. */
  formatAt?(at: Instant): string;
  onPick?(point: Point): void;
  height?: number;
}

const colourOf = (tone: Tone) => `var(--color-${tone}-mark)`;
const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--color-muted)", fontSize: 11 } };

const LOCAL_DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
const UTC_DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const formatLocalDay = (at: Instant) => LOCAL_DAY.format(new Date(at));
export const formatUtcDay = (at: Instant) => UTC_DAY.format(new Date(at));

/** Over several days, the axis names each day where it begins, and leaves the hours to the readout. */
function timeAxis(times: Instant[], formatAt?: (at: Instant) => string) {
  const days = times.map(formatLocalDay);
  const ticks = times.filter((_, i) => i > 0 && days[i] !== days[i - 1]);
  if (!formatAt && ticks.length > 2) return { ticks, tickFormatter: formatLocalDay };
  return { tickFormatter: (at: Instant) => (formatAt ?? formatMinute)(at) };
}

export function TimeChart<Point extends { at: Instant }>(props: TimeChartProps<Point>) {
  const { label, points, series, kind = "bars", limit, format = formatCount, onPick, height = 200 } = props;
  const { formatAt = formatMinute } = props;
  const pointAt = (index: unknown) => (index === null ? undefined : points[Number(index)]);
  const values = points.map((point) => series.map(({ value }) => value(point) ?? 0));
  const heights = kind === "bars" ? values.map((stack) => sumOf(stack, (value) => value)) : values.flat();
  const ticks = ticksFor([...heights, limit ?? 0], heights.every(Number.isInteger));
  return (
    <figure aria-label={label} className="grid grid-cols-1 gap-3">
      <ComposedChart
        responsive
        title={label}
        data={points}
        style={{ width: "100%", height, cursor: onPick && "pointer" }}
        margin={{ top: 8, right: 4, bottom: 0, left: 0 }}
        barCategoryGap="15%"
        onClick={({ activeIndex }) => {
          const point = pointAt(activeIndex);
          if (point) onPick?.(point);
        }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          dataKey="at"
          {...timeAxis(
            points.map(({ at }) => at),
            props.formatAt,
          )}
          minTickGap={48}
          {...AXIS}
        />
        <YAxis
          width="auto"
          ticks={ticks}
          domain={[Math.min(...ticks), Math.max(...ticks)]}
          interval={0}
          tickFormatter={(value) => format(value).replace(" ", "\u00a0")}
          {...AXIS}
        />
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: "var(--color-line-strong)" }}
          content={({ activeIndex }) => <Readout point={pointAt(activeIndex)} {...{ series, format, formatAt }} />}
        />
        {series.map(({ label, tone, value }) => {
          const shared = { name: label, dataKey: value, isAnimationActive: false };
          if (kind === "bars")
            return <Bar key={label} {...shared} stackId="all" maxBarSize={28} fill={colourOf(tone)} />;
          const dot = { r: 1.5, strokeWidth: 0, fill: colourOf(tone) };
          return <Line key={label} {...shared} dot={dot} strokeWidth={1.5} stroke={colourOf(tone)} />;
        })}
        {limit !== undefined && (
          <ReferenceLine
            y={limit}
            stroke="var(--color-muted)"
            strokeDasharray="4 3"
            label={{ value: `Limit ${format(limit)}`, position: "insideTopLeft", ...AXIS.tick }}
          />
        )}
      </ComposedChart>
      <Legend series={series} />
    </figure>
  );
}

function Legend<Point>({ series }: { series: Series<Point>[] }) {
  return (
    <figcaption className="flex flex-wrap gap-x-4 text-xs">
      {series.map(({ label, tone, total, href }) => {
        const entry = (
          <span key={label} className="flex h-6 items-center gap-1.5">
            <Dot tone={tone} />
            <span className="text-muted">{label}</span> <span className="font-medium tabular-nums">{total}</span>
          </span>
        );
        if (!href) return entry;
        return (
          <Link key={label} href={href} prefetch={false} className="hover:underline">
            {entry}
          </Link>
        );
      })}
    </figcaption>
  );
}

function Readout<Point extends { at: Instant }>(props: {
  point?: Point;
  series: Series<Point>[];
  format(value: number): string;
  formatAt(at: Instant): string;
}) {
  const { point, series, format, formatAt } = props;
  if (!point) return null;
  return (
    <div className="grid min-w-36 gap-1 rounded-md border bg-surface px-2.5 py-2 text-xs shadow-float">
      <span className="font-medium">{formatAt(point.at)}</span>
      {series
        .filter(({ value }) => value(point))
        .map(({ label, tone, value }) => (
          <span key={label} className="flex items-center gap-1.5">
            <Dot tone={tone} />
            <span className="flex-1 pr-3 text-muted">{label}</span>
            <span className="tabular-nums">{format(value(point) ?? 0)}</span>
          </span>
        ))}
    </div>
  );
}

/** The time filters that select one step of a chart. */
export const stepRange = (at: string, stepSeconds: number) => ({
  since: at,
  until: new Date(Date.parse(at) + stepSeconds * 1000).toISOString(),
});

"use client";

import Link from "next/link";
import { useRouter } from "next/navigation";
import type { OpsOutput } from "@/components/ops";
import { formatCount, pagePath } from "@/components/ui";
import { stepRange, TimeChart } from "@/components/ui/chart";

type History = OpsOutput<"GET /usage/history">;
type Point = History["points"][number];

const SOURCES = [
  { label: "By the window's limit", tone: "warn", value: (point: Point) => point.window_refusals },
  { label: "By the burst limit", tone: "clash", value: (point: Point) => point.burst_refusals },
] as const;

/** `scope` has the filters that lead to the refused requests. */
export function RefusalChart({ history, scope }: { history: History; scope: Record<string, string | undefined> }) {
  const router = useRouter();
  const { points, step_seconds } = history;
  if (points.every((point) => point.window_refusals + point.burst_refusals === 0)) {
    return <p className="text-muted">No rate limit refused a call in this period.</p>;
  }
  const requests = (range?: object) => pagePath("requests", { ...scope, ...range, outcome: "rate_limited" });
  const series = SOURCES.map((source) => ({
    ...source,
    total: formatCount(points.reduce((sum, point) => sum + source.value(point), 0)),
  }));
  const onPick = ({ at }: Point) => router.push(requests(stepRange(at, step_seconds)));
  return (
    <>
      <TimeChart label="Refused calls over time" points={points} series={series} onPick={onPick} height={140} />
      <Link href={requests()} prefetch={false} className="link w-fit text-xs">
        Show the refused requests
      </Link>
    </>
  );
}

export function AdmittedChart({ history, limit }: { history: History; limit?: number }) {
  const label = history.step_seconds === 60 ? "Calls in the minute" : "Calls in the busiest minute of each step";
  const series = [{ label, tone: "good", value: (point: Point) => point.busiest_minute } as const];
  return (
    <TimeChart label="Admitted calls over time" points={history.points} series={series} limit={limit} height={160} />
  );
}

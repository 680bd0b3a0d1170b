import { formatSpan, Meter, Time } from "@/components/ui";
import type { OpsItem } from "@/lib/ops/types";

type Job = Pick<
  OpsItem<"GET /jobs">,
  "status" | "progress" | "error" | "created_at" | "finished_at" | "waiting_for" | "next_attempt_at"
>;

export const between = (start: string, end: string) => formatSpan(Date.parse(end) - Date.parse(start));

export function Progress({ job }: { job: Job }) {
  const { status, progress, error, created_at, finished_at } = job;
  if (status === "running") {
    return <Meter label="Progress" tone="busy" value={progress.pct} max={100} text={`${Math.round(progress.pct)}%`} />;
  }
  if (status === "failed") return <span title={error?.message}>{error?.message}</span>;
  if (finished_at) return <span className="text-muted">Ended after {between(created_at, finished_at)}</span>;
  if (job.waiting_for === "customer_disabled") return "Waiting: the customer is disabled";
  if (job.waiting_for === "paused") return "Waiting: its route is paused";
  if (job.waiting_for === "worker") return "Waiting for a free worker";
  return (
    <span title={error?.message}>
      Next attempt <Time at={job.next_attempt_at} relative />
      <span className="text-muted">
        , after <code>{error?.type}</code>
      </span>
    </span>
  );
}

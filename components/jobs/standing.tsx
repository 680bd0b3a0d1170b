"use client";

import { Callout, formatSpan, Meter, Time } from "@/components/ui";
import type { Job } from "./job";

/** What an operator may want beside the job's story: what it waits for, its progress, and whether it can be retried. */
export function Standing({ job }: { job: Job }) {
  switch (job.status) {
    case "queued":
      if (job.waiting_for === "paused")
        return (
          <Callout tone="warn" title="Waiting, because its route is paused">
            It keeps its reservation and its place in the queue.
          </Callout>
        );
      if (job.waiting_for === "customer_disabled") {
        return (
          <Callout tone="warn" title="Waiting, because its customer is disabled">
            It keeps its reservation, and runs once the customer is enabled. Cancel it if it should not.
          </Callout>
        );
      }
      return job.waiting_for === "backoff" ? (
        <Callout tone="warn" title={`Backing off after attempt ${job.attempts} of ${job.max_attempts} failed`}>
          The next attempt is due <Time at={job.next_attempt_at} relative />.
        </Callout>
      ) : (
        <Callout tone="warn" title="Waiting for a free worker">
          It became due <Time at={job.next_attempt_at} relative />. Customers take turns at each node’s workers, whose
          number is <code>jobs.concurrency</code>, and no customer gets all of them.
        </Callout>
      );
    case "running": {
      const { pct, step } = job.progress;
      const eta = job.eta_seconds ? `About ${formatSpan(job.eta_seconds * 1000)} left.` : "It is past its estimate.";
      return (
        <Callout tone="info" title={`Running attempt ${job.attempts} of ${job.max_attempts}`}>
          <p className="mb-1.5">
            {step !== "running" && `Now at “${step}”. `}
            {eta}
          </p>
          <Meter label="Progress" tone="busy" value={pct} max={100} text={`${Math.round(pct)}%`} />
        </Callout>
      );
    }
    case "failed":
      return (
        <Callout tone="neutral">
          {job.retry_safe
            ? "An operator can give it one more attempt, free of charge."
            : "Its route is not marked safe to rerun, so it cannot be retried."}
        </Callout>
      );
    default:
      return null;
  }
}

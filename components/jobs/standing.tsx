"use client";

import { Callout, formatSpan, Meter, plural, Time, useMoney } from "@/components/ui";
import type { Job } from "./job";

/** Where a job stands, in plain words, and what that means for the customer's balance. */
export function Standing({ job }: { job: Job }) {
  const money = useMoney();
  const reservation = job.reserved
    ? `It has ${money(job.reserved, job.api)} reserved, to be charged on completion.`
    : "";

  switch (job.status) {
    case "queued":
      return job.waiting_for === "backoff" ? (
        <Callout tone="warn" title={`Backing off after attempt ${job.attempts} of ${job.max_attempts} failed`}>
          The next attempt is due <Time at={job.next_attempt_at} relative />. {reservation}
        </Callout>
      ) : (
        <Callout tone="warn" title="Waiting for a free worker">
          It became due <Time at={job.next_attempt_at} relative />. Customers take turns at each node’s workers, whose
          number is <code>jobs.concurrency</code>. {reservation}
        </Callout>
      );
    case "running": {
      const { pct, step } = job.progress;
      const eta = job.eta_seconds ? `About ${formatSpan(job.eta_seconds * 1000)} left.` : "It is past its estimate.";
      return (
        <Callout tone="info" title={`Running attempt ${job.attempts} of ${job.max_attempts}`}>
          <p className="mb-1.5">
            {step !== "running" && `Now at “${step}”. `}
            {eta} {reservation}
          </p>
          <Meter label="Progress" tone="busy" value={pct} max={100} text={`${Math.round(pct)}%`} />
        </Callout>
      );
    }
    case "completed":
      return (
        <Callout tone="good" title={job.attempts > 1 ? `Completed at attempt ${job.attempts}` : "Completed"}>
          {job.charged > 0 ? `It was charged ${money(job.charged, job.api)}, once.` : "Nothing was charged."}
        </Callout>
      );
    case "failed":
      return (
        <Callout tone="bad" title={`Failed after ${plural(job.attempts, "attempt")}`}>
          Nothing was charged.{" "}
          {job.retry_safe
            ? "An operator can give it one more attempt, free of charge."
            : "Its route is not marked safe to rerun, so it cannot be retried."}
        </Callout>
      );
    case "cancelled":
      return (
        <Callout tone="neutral" title={job.attempts > 0 ? "Cancelled" : "Cancelled before it started"}>
          Nothing was charged.
        </Callout>
      );
  }
}

"use client";

import { Ban, FastForward, RotateCw } from "lucide-react";
import { useOpsMutation } from "@/components/ops";
import { Button, Confirm } from "@/components/ui";
import type { Job } from "./job";

export function JobActions({ job }: { job: Job }) {
  const { id, status } = job;
  const retry = useOpsMutation("POST /jobs/:id/retry", { success: "The next attempt is due now" });
  const cancel = useOpsMutation("POST /jobs/:id/cancel", { success: "Job cancelled" });
  return (
    <>
      {job.waiting_for === "backoff" && (
        <Button
          variant="primary"
          icon={FastForward}
          busy={retry.isPending}
          onClick={() => retry.mutate({ id, if_status: "queued" })}
        >
          Retry now
        </Button>
      )}
      {status === "failed" && job.retry_safe && (
        <Confirm
          trigger={
            <Button variant="primary" icon={RotateCw}>
              Retry
            </Button>
          }
          title="Give this job one more attempt?"
          description="The customer is not charged, even if it succeeds. It counts against their quotas, and its ending is announced by webhook again."
          action="Retry job"
          onSubmit={() => retry.mutateAsync({ id, if_status: "failed" })}
        />
      )}
      {job.finished_at === null && (
        <Confirm
          trigger={
            <Button variant="danger" icon={Ban}>
              Cancel job
            </Button>
          }
          title="Cancel this job?"
          description={`It ends for good, and nothing is charged.${
            status === "running" ? " The running attempt is aborted, but what it has done elsewhere is not undone." : ""
          }`}
          action="Cancel the job"
          danger
          onSubmit={() => cancel.mutateAsync({ id })}
        />
      )}
    </>
  );
}

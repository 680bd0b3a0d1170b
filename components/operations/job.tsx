import { Card, IdLink, JobStatusBadge, KeyValues, Time } from "@/components/ui";
import type { OperationFile } from "./types";

export const JobCard = ({ job }: Pick<OperationFile, "job">) =>
  job && (
    <Card title="Job">
      <KeyValues
        items={{
          ID: <IdLink id={job.id} />,
          Type: job.type,
          Status: <JobStatusBadge status={job.status} />,
          Attempts: job.attempts,
          Finished: job.finished_at !== null && <Time at={job.finished_at} />,
          Error: job.error ?? undefined,
        }}
      />
    </Card>
  );

"use client";

import { Attempts } from "@/components/jobs/attempts";
import { Progress } from "@/components/jobs/progress";
import { Found } from "@/components/operations/found";
import { Story } from "@/components/operations/story";
import { Card, IdLink, JOB_TONES, JobStatusBadge, JsonView, KeyValues, Page, Split, Time } from "@/components/ui";
import { type Output, portalPage, useList, useRead } from "./data";
import { Deliveries } from "./webhooks";

export function JobPage({ id }: { id: string }) {
  const query = useRead("GET /jobs/:id", { id }, { refreshMs: 2000, refreshWhile: (job) => !job.finished_at });
  const deliveries = useList("GET /webhook-deliveries", { job: id }, { enabled: !!query.data?.finished_at });
  const back = { href: portalPage("jobs"), label: "Jobs" };
  return (
    <Found query={query} back={back} title="Job" missing="This job is not on record">
      {(job) => (
        <Page back={back} title={`Job: ${job.type}`} badges={<JobStatusBadge status={job.status} />}>
          <Story of={job} tone={JOB_TONES[job.status]} />
          <Split aside={<Details job={job} />}>
            <Card title="Attempts">
              <Attempts job={job} />
            </Card>
            {job.status === "completed" && (
              <Card title="Result" description="Values whose names look secret are masked.">
                {job.result_omitted ? (
                  <p className="text-muted">It is too large to show here. Poll the job to get it.</p>
                ) : (
                  <JsonView value={job.result} label="result" />
                )}
              </Card>
            )}
          </Split>
          {!!deliveries.rows?.length && (
            <Card title="Webhooks" flush>
              <Deliveries list={deliveries} />
            </Card>
          )}
        </Page>
      )}
    </Found>
  );
}

const Details = ({ job }: { job: Output<"GET /jobs/:id"> }) => (
  <Card title="Details">
    <KeyValues
      items={{
        ID: <IdLink id={job.id} full />,
        Route: <code>{job.route}</code>,
        Request: <IdLink id={job.request_id} />,
        Progress: !job.finished_at && <Progress job={job} />,
        Accepted: <Time at={job.created_at} />,
        Ended: job.finished_at !== null && <Time at={job.finished_at} />,
        "Kept until": <Time at={job.expires_at} />,
      }}
    />
  </Card>
);

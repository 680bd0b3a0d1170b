"use client";

import { LedgerCard } from "@/components/operations/ledger";
import { Story } from "@/components/operations/story";
import { CustomerLink, type OpsOutput, RoleGate, useOps, useOpsList } from "@/components/ops";
import {
  Card,
  IdLink,
  JOB_TONES,
  JobStatusBadge,
  JsonView,
  KeyValues,
  Loaded,
  Money,
  Page,
  pagePath,
  Split,
  Time,
} from "@/components/ui";
import { DeliveryTable } from "@/components/webhooks/delivery-table";
import { JobActions } from "./actions";
import { Attempts } from "./attempts";
import { REFRESH_MS } from "./jobs";
import { Standing } from "./standing";

export type Job = OpsOutput<"GET /jobs/:id">;

export function JobPage({ id }: { id: string }) {
  const query = useOps("GET /jobs/:id", { id }, { refreshMs: REFRESH_MS, refreshWhile: (job) => !job.finished_at });
  const job = query.data;
  return (
    <Page
      title={job ? `Job: ${job.type}` : "Job"}
      description={job && <IdLink id={job.id} full />}
      back={{ href: pagePath("jobs"), label: "Jobs" }}
      badges={job && <JobStatusBadge status={job.status} />}
      actions={<RoleGate least="operator">{job && <JobActions job={job} />}</RoleGate>}
    >
      <Loaded query={query}>
        {(job) => (
          <>
            <Story of={job} tone={JOB_TONES[job.status]} />
            <Split
              aside={
                <>
                  <Facts job={job} />
                  <LedgerCard operationId={job.operation_id} api={job.api} ledger={job.ledger} />
                </>
              }
            >
              <Standing job={job} />
              <Card title="Attempts">
                <Attempts job={job} />
              </Card>
              {job.status === "completed" && (
                <Card title="Result" description="Values whose names look secret are masked.">
                  <JsonView value={job.result} label="result" />
                </Card>
              )}
              {job.finished_at && <Webhooks key={job.finished_at} id={job.id} />}
            </Split>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Facts({ job }: { job: Job }) {
  const money = (amount: number | null) => amount !== null && <Money amount={amount} api={job.api} />;
  return (
    <Card title="Details">
      <KeyValues
        items={{
          Customer: <CustomerLink id={job.customer_id} />,
          API: job.api,
          Route: <code>{job.route}</code>,
          Request: <IdLink id={job.request_id} />,
          "Idempotency key": job.key !== null && (
            <IdLink id={job.operation_id}>
              <code>{job.key}</code>
            </IdLink>
          ),
          Reserved: money(job.reserved),
          Accepted: <Time at={job.created_at} />,
          Ended: job.finished_at !== null && <Time at={job.finished_at} />,
          "Kept until": <Time at={job.expires_at} />,
        }}
      />
    </Card>
  );
}

function Webhooks({ id }: { id: string }) {
  const list = useOpsList("GET /webhook-deliveries", { job: id }, { refreshMs: REFRESH_MS });
  if (list.rows?.length === 0) return null;
  return (
    <Card title="Webhooks" flush>
      <DeliveryTable list={list} compact />
    </Card>
  );
}

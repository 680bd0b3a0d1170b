"use client";

import { ListChecks } from "lucide-react";
import { CustomerLink, type OpsItem, useOps, useOpsList } from "@/components/ops";
import {
  type Column,
  DataTable,
  Empty,
  FilterBar,
  IdLink,
  JOB_TONES,
  JobStatusBadge,
  optionsOf,
  Page,
  pathOfId,
  Time,
  useFilters,
} from "@/components/ui";
import { JOB_STATUSES } from "@/lib/ops/vocabulary";
import { Progress } from "./progress";
import { StatusCounts } from "./status-counts";

type Job = OpsItem<"GET /jobs">;

export const REFRESH_MS = 2000;

const COLUMNS: Column<Job>[] = [
  { header: "Job", cell: ({ id }) => <IdLink id={id} /> },
  { header: "Status", cell: ({ status }) => <JobStatusBadge status={status} /> },
  { header: "Type", cell: ({ type }) => <code>{type}</code> },
  { header: "Customer", cell: ({ customer_id }) => <CustomerLink id={customer_id} /> },
  { header: "Progress", grow: true, cell: (job) => <Progress job={job} /> },
  { header: "Attempts", align: "right", hideBelow: "xl", cell: (job) => `${job.attempts} of ${job.max_attempts}` },
  { header: "Accepted", align: "right", hideBelow: "md", cell: ({ created_at }) => <Time at={created_at} /> },
];

export function Jobs() {
  const filters = useFilters(["status", "api", "customer", "type", "since", "until"]);
  const { status, ...rest } = filters.values;
  const query = { ...rest, status: status as Job["status"] | undefined };
  const list = useOpsList("GET /jobs", query, { refreshMs: REFRESH_MS });
  const counts = useOps("GET /jobs/counts", rest, { refreshMs: REFRESH_MS, keepPrevious: true });
  const empty = filters.active ? (
    <Empty title="No job matches these filters" />
  ) : (
    <Empty icon={ListChecks} title="No jobs yet">
      Give a route <code>{'job: { type: "report" }'}</code> in the config. Its calls then get a 202, and run here.
    </Empty>
  );

  return (
    <Page title="Jobs" description="Calls that were accepted with a 202. Each is charged once, when it completes.">
      <StatusCounts
        page="jobs"
        filters={filters.values}
        statuses={JOB_STATUSES}
        tones={JOB_TONES}
        counts={counts.data}
      />
      <FilterBar
        filters={filters}
        fields={[{ name: "status", options: optionsOf(JOB_STATUSES) }, "api", "customer", "type", "since"]}
      />
      <DataTable label="Jobs" columns={COLUMNS} list={list} href={({ id }) => pathOfId(id)} empty={empty} />
    </Page>
  );
}

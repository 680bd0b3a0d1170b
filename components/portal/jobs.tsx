"use client";

import { ListChecks } from "lucide-react";
import { Progress } from "@/components/jobs/progress";
import {
  type Column,
  DataTable,
  Empty,
  FilterBar,
  IdLink,
  JobStatusBadge,
  optionsOf,
  Page,
  Time,
  useFilters,
} from "@/components/ui";
import { JOB_STATUSES } from "@/lib/ops/vocabulary";
import { type Item, portalPage, useList } from "./data";

const COLUMNS: Column<Item<"GET /jobs">>[] = [
  { header: "Job", cell: ({ id }) => <IdLink id={id} /> },
  { header: "Status", cell: ({ status }) => <JobStatusBadge status={status} /> },
  { header: "Type", cell: ({ type }) => <code>{type}</code> },
  { header: "Accepted", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Progress", grow: true, cell: (job) => <Progress job={job} /> },
  { header: "Attempts", align: "right", hideBelow: "md", cell: (job) => `${job.attempts} of ${job.max_attempts}` },
];

export function Jobs() {
  const filters = useFilters(["status"]);
  const list = useList("GET /jobs", filters.values, { refreshMs: 3000 });
  const empty = <Empty icon={ListChecks} title={filters.active ? "No job has that status" : "No jobs yet"} />;
  return (
    <Page title="Jobs" description="Work that runs in the background. Each job is charged once, when it completes.">
      <FilterBar filters={filters} fields={[{ name: "status", options: optionsOf(JOB_STATUSES) }]} />
      <DataTable label="Jobs" columns={COLUMNS} list={list} href={({ id }) => portalPage(`jobs/${id}`)} empty={empty} />
    </Page>
  );
}

"use client";

import { type OpsItem, useOps } from "@/components/ops";
import { RequestLine } from "@/components/requests/cells";
import {
  ButtonLink,
  Card,
  type Column,
  DataTable,
  humanize,
  pagePath,
  pathOfId,
  StatusCode,
  Time,
} from "@/components/ui";
import type { OfCustomer } from "./types";

const COLUMNS: Column<OpsItem<"GET /requests">>[] = [
  { header: "Time", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Request", grow: true, className: "md:w-1/2", cell: (request) => <RequestLine request={request} /> },
  {
    header: "Answer",
    cell: ({ status, error_code }) => (
      <>
        <StatusCode status={status ?? 0} /> {error_code ? humanize(error_code) : "From the service"}
      </>
    ),
  },
];

export function RecentFailures({ customer: { id } }: OfCustomer) {
  const filters = { customer: id, status: "4xx,5xx", since: "7d" };
  const rows = useOps("GET /requests", { ...filters, limit: 5 }).data?.data;
  if (!rows?.length) return null;
  const all = (
    <ButtonLink size="sm" href={pagePath("requests", filters)}>
      Show all
    </ButtonLink>
  );
  return (
    <Card
      flush
      title="Recent failures"
      description="The latest calls of the last 7 days that got an error."
      actions={all}
    >
      <DataTable label="Recent failures" columns={COLUMNS} rows={rows} href={({ id }) => pathOfId(id)} />
    </Card>
  );
}

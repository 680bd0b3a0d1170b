"use client";

import type { ReactNode } from "react";
import type { OpsItem } from "@/components/ops";
import { CustomerLink } from "@/components/ops";
import { type Column, DataTable, IdLink, type List, StatusCode, Time } from "@/components/ui";
import { DeliveryPanel } from "./delivery-panel";
import { DeliveryBadge } from "./delivery-status";

type Delivery = OpsItem<"GET /webhook-deliveries">;

function LastAttempt({ delivery: { attempt_log: log, next_attempt_at: next } }: { delivery: Delivery }) {
  const last = log.at(-1);
  if (!last) return <span className="text-muted">None yet</span>;
  return (
    <span title={last.error ?? undefined}>
      {last.status === null ? <span className="text-bad">No answer</span> : <StatusCode status={last.status} />}
      {next && (
        <span className="text-muted">
          , again <Time at={next} relative />
        </span>
      )}
    </span>
  );
}

const COLUMNS: Column<Delivery>[] = [
  { header: "Event", cell: ({ type }) => <code>{type}</code> },
  { header: "Status", cell: ({ status }) => <DeliveryBadge status={status} /> },
  { header: "Endpoint", grow: true, cell: ({ url }) => <code title={url}>{url.replace(/^https:\/\//, "")}</code> },
  { header: "Last attempt", cell: (delivery) => <LastAttempt delivery={delivery} /> },
];

const OWNER_COLUMNS: Column<Delivery>[] = [
  { header: "Customer", cell: ({ customer_id }) => <CustomerLink id={customer_id} /> },
  { header: "Job", hideBelow: "xl", cell: ({ job_id }) => <IdLink id={job_id} /> },
  { header: "Time", align: "right", hideBelow: "md", cell: ({ created_at }) => <Time at={created_at} /> },
];

/** `compact` is for a job's own page, where the job and the customer go without saying. */
export function DeliveryTable({ compact, ...props }: { list: List<Delivery>; compact?: boolean; empty?: ReactNode }) {
  return (
    <DataTable
      label="Webhook deliveries"
      columns={compact ? COLUMNS : [...COLUMNS, ...OWNER_COLUMNS]}
      panel={{ title: "Webhook delivery", render: (id) => <DeliveryPanel id={id} /> }}
      {...props}
    />
  );
}

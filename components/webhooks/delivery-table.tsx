"use client";

import type { ReactNode } from "react";
import type { OpsItem } from "@/components/ops";
import { CustomerLink } from "@/components/ops";
import { type Column, DataTable, IdLink, type List, Time } from "@/components/ui";
import { DELIVERY_COLUMNS } from "./delivery-columns";
import { DeliveryPanel } from "./delivery-panel";

type Delivery = OpsItem<"GET /webhook-deliveries">;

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
      columns={compact ? DELIVERY_COLUMNS : [...DELIVERY_COLUMNS, ...OWNER_COLUMNS]}
      panel={{ title: "Webhook delivery", render: (id) => <DeliveryPanel id={id} /> }}
      {...props}
    />
  );
}

"use client";

import { CustomerLink, type OpsItem, useOpsList } from "@/components/ops";
import { Card, type Column, DataTable, IdLink, Time } from "@/components/ui";
import { type Endpoint, ToggleEndpoint } from "./endpoint-table";
import { useWebhookWrites } from "./endpoints";

function Enable({ endpoint }: { endpoint: Endpoint }) {
  const writes = useWebhookWrites();
  return writes && <ToggleEndpoint endpoint={endpoint} writes={writes} />;
}

const COLUMNS: Column<OpsItem<"GET /webhooks/disabled">>[] = [
  {
    header: "Endpoint",
    grow: true,
    cell: ({ id, url }) => (
      <IdLink id={id}>
        <code>{url}</code>
      </IdLink>
    ),
  },
  { header: "Customer", cell: ({ customer_id }) => <CustomerLink id={customer_id} /> },
  { header: "Disabled", cell: ({ disabled_at }) => <Time at={disabled_at} /> },
  { header: "", align: "right", className: "py-1!", cell: (endpoint) => <Enable endpoint={endpoint} /> },
];

/** Shown beside the failures that they cause. */
export function DisabledEndpoints({ api, customer, endpoint }: { api?: string; customer?: string; endpoint?: string }) {
  const list = useOpsList("GET /webhooks/disabled", { api, customer, endpoint, limit: 5 });
  if (!list.rows?.length) return null;
  return (
    <Card
      flush
      title="Disabled endpoints"
      description="Nothing is sent to them. Enable one, and then resend its failures."
    >
      <DataTable label="Disabled endpoints" columns={COLUMNS} list={list} />
    </Card>
  );
}

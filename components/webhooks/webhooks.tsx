"use client";

import { Webhook } from "lucide-react";
import { REFRESH_MS } from "@/components/jobs/jobs";
import { StatusCounts } from "@/components/jobs/status-counts";
import { RoleGate, useOps, useOpsList } from "@/components/ops";
import { Empty, FilterBar, optionsOf, Page, useFilters } from "@/components/ui";
import { DELIVERY_STATUSES, type DeliveryStatus, WEBHOOK_EVENTS, type WebhookEvent } from "@/lib/ops/vocabulary";
import { DELIVERY_TONES } from "./delivery-status";
import { DeliveryTable } from "./delivery-table";
import { DisabledEndpoints } from "./disabled-endpoints";
import { ResendFailures } from "./resend-failures";

const FIELDS = [
  { name: "status", options: optionsOf(DELIVERY_STATUSES) },
  { name: "type", label: "Event", options: WEBHOOK_EVENTS },
  "api",
  "customer",
  { name: "endpoint", placeholder: "whk_…" },
  { name: "job", placeholder: "job_…" },
  "since",
] as const;

export function Webhooks() {
  const filters = useFilters(["status", "type", "api", "customer", "endpoint", "job", "since", "until"]);
  const { status, ...others } = filters.values;
  const rest = { ...others, type: others.type as WebhookEvent | undefined };
  const query = { ...rest, status: status as DeliveryStatus | undefined };
  const list = useOpsList("GET /webhook-deliveries", query, { refreshMs: REFRESH_MS });
  const counts = useOps("GET /webhook-deliveries/counts", rest, { refreshMs: REFRESH_MS, keepPrevious: true });
  const empty = filters.active ? (
    <Empty title="No delivery matches these filters" />
  ) : (
    <Empty icon={Webhook} title="No deliveries yet">
      Add an endpoint on a customer’s page, or let customers add their own with the <code>webhooks</code> builtin. Each
      job that ends is then announced to it.
    </Empty>
  );

  return (
    <Page
      title="Webhooks"
      description="One delivery for each event, such as a job's end or a low balance, and each endpoint that wants it."
      actions={
        <RoleGate least="operator">
          <ResendFailures filters={filters} fields={FIELDS} />
        </RoleGate>
      }
    >
      <StatusCounts
        page="webhooks"
        filters={filters.values}
        statuses={DELIVERY_STATUSES}
        tones={DELIVERY_TONES}
        counts={counts.data}
      />
      <FilterBar filters={filters} fields={FIELDS} />
      <DisabledEndpoints {...filters.values} />
      <DeliveryTable list={list} empty={empty} />
    </Page>
  );
}

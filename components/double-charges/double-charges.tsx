"use client";

import { CircleCheck } from "lucide-react";
import { Refund } from "@/components/operations/refund";
import { CustomerLink, type OpsItem, useOpsList } from "@/components/ops";
import { Charged } from "@/components/requests/cells";
import {
  Badge,
  type Column,
  DataTable,
  Empty,
  FilterBar,
  formatSpan,
  IdLink,
  Page,
  pathOfId,
  Time,
  useFilters,
} from "@/components/ui";

type DoubleCharge = OpsItem<"GET /double-charges">;

const REASONS: Record<DoubleCharge["reason"], string> = {
  different_keys: "Under a new key",
  no_key: "Without a key",
  same_key: "Key expired or purged",
};

const SPANS = [1, 10, 60, 1440].map((minutes) => ({ value: `${minutes}`, label: formatSpan(minutes * 60_000) }));

function Remedy({ charge: { operation_id, charged, refunded, previous, api } }: { charge: DoubleCharge }) {
  if (refunded > 0 && refunded === charged) return <Badge tone="info">Refunded</Badge>;
  const note = `Charged twice: repeats ${previous.request_id}`;
  const warning =
    previous.refunded > 0 &&
    (previous.refunded === previous.charged
      ? "The earlier charge has been refunded already. Refunding this one too makes the call free."
      : "Part of the earlier charge has been refunded already.");
  return operation_id && <Refund operationId={operation_id} amount={charged - refunded} {...{ api, note, warning }} />;
}

const COLUMNS: Column<DoubleCharge>[] = [
  { header: "Time", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Customer", cell: (charge) => <CustomerLink id={charge.customer_id} name={charge.customer_name} /> },
  { header: "Route", grow: true, cell: ({ route }) => <code>{route}</code> },
  {
    header: "Sent again",
    cell: ({ reason, created_at, previous }) => (
      <>
        {REASONS[reason]}
        <span className="block text-muted text-xs">
          {formatSpan(Date.parse(created_at) - Date.parse(previous.created_at))} later
          {previous.refunded > 0 && "; the earlier charge was refunded"}
        </span>
      </>
    ),
  },
  {
    header: "Requests",
    cell: ({ request_id, previous }) => (
      <>
        <IdLink id={request_id} />
        <span className="block text-muted text-xs">
          repeats <IdLink id={previous.request_id} />
        </span>
      </>
    ),
  },
  { header: "Charged", align: "right", cell: (charge) => <Charged request={charge} /> },
  { header: "", align: "right", cell: (charge) => <Remedy charge={charge} /> },
];

export function DoubleCharges() {
  const filters = useFilters(["since", "until", "customer", "within_minutes"]);
  const list = useOpsList("GET /double-charges", filters.values);
  const description =
    "A customer was charged again for the same request: soon after, under another idempotency key or none, " +
    "or under one key after it had expired. Some are meant, so check before you refund.";
  const empty = (
    <Empty icon={CircleCheck} title="No likely double charges">
      For a customer's complaint, filter by that customer and widen how far apart the charges may be.
    </Empty>
  );
  return (
    <Page title="Likely double charges" description={description}>
      <FilterBar
        filters={filters}
        fields={["since", "customer", { name: "within_minutes", label: "Apart by up to", options: SPANS }]}
      />
      <DataTable
        label="Likely double charges"
        columns={COLUMNS}
        list={list}
        href={({ request_id }) => pathOfId(request_id ?? "")}
        empty={empty}
      />
    </Page>
  );
}

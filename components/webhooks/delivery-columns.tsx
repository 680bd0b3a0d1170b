import { type Column, StatusCode, Time } from "@/components/ui";
import type { OpsItem } from "@/lib/ops/types";
import { DeliveryBadge } from "./delivery-status";

type Inspected = OpsItem<"GET /webhook-deliveries">;

/** As much as operators and customers both see. A customer is not told which node made an attempt. */
export type Delivery = Omit<Inspected, "api" | "customer_id" | "attempt_log"> & {
  attempt_log: (Omit<Inspected["attempt_log"][number], "node"> & { node?: string })[];
};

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

export const DELIVERY_COLUMNS: Column<Delivery>[] = [
  { header: "Event", cell: ({ type }) => <code>{type}</code> },
  { header: "Status", cell: ({ status }) => <DeliveryBadge status={status} /> },
  { header: "Endpoint", grow: true, cell: ({ url }) => <code title={url}>{url.replace(/^https:\/\//, "")}</code> },
  { header: "Last attempt", cell: (delivery) => <LastAttempt delivery={delivery} /> },
];

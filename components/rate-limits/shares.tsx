import { Scale } from "lucide-react";
import { CustomerLink, type OpsOutput, useOps } from "@/components/ops";
import { Card, type Column, cx, DataTable, Empty, formatCount, formatSpan, Loaded, Meter } from "@/components/ui";

type Owner = OpsOutput<"GET /shares">["owners"][number];

const NAMES = { unknown: "Callers not yet known", public: "Callers of public routes" };

const megabytes = (bytes: number) => formatCount(Math.round(bytes / 2 ** 20));

function bytes(header: string, of: (owner: Owner) => [held: number, limit: number]): Column<Owner> {
  return {
    header,
    className: "md:w-1/6",
    cell(owner) {
      const [held, limit] = of(owner);
      return <Meter label={header} value={held} max={limit} text={`${megabytes(held)} / ${megabytes(limit)} MB`} />;
    },
  };
}

const columns = (maxQueuedBytes: number): Column<Owner>[] => [
  {
    header: "Customer",
    grow: true,
    cell: ({ owner, customer_id, api }) =>
      owner === "customer" ? <CustomerLink id={customer_id} /> : `${NAMES[owner]} (${api})`,
  },
  {
    header: "Calls in flight",
    className: "md:w-1/6",
    cell: ({ held, limit }) => <Meter label="Calls in flight" value={held.calls} max={limit.calls} />,
  },
  bytes("Request bodies", ({ held, limit }) => [held.request_memory, limit.request_memory]),
  bytes("Answers", ({ held, limit }) => [held.answer_memory, limit.answer_memory]),
  bytes("Unfinished jobs", ({ queued_bytes }) => [queued_bytes, maxQueuedBytes]),
  { header: "Waiting", align: "right", cell: ({ waiting }) => formatCount(waiting) },
  { header: "Time", align: "right", hideBelow: "xl", cell: ({ thread_ms }) => formatSpan(thread_ms) },
  {
    header: "Refused",
    align: "right",
    cell: ({ refused }) => (
      <span className={cx(refused ? "font-medium text-warn" : "text-muted")}>{formatCount(refused)}</span>
    ),
  },
];

/** Who holds how much of the node that the dashboard is talking to. */
export function Shares({ api, customer }: { api?: string; customer?: string }) {
  const query = useOps("GET /shares", { api, customer }, { refreshMs: 2000 });
  return (
    <Card
      flush
      title="Shares of the node"
      description={`What each customer holds of ${query.data?.node ?? "this node"} now, against what the others leave it. Refusals and time spent on large bodies are from within the last hour.`}
    >
      <Loaded query={query}>
        {({ owners, max_queued_bytes }) => (
          <DataTable
            label="Shares"
            columns={columns(max_queued_bytes)}
            rows={owners}
            rowId={({ api, owner, customer_id }) => `${api}~${customer_id ?? owner}`}
            empty={
              <Empty icon={Scale} title="Nobody holds any of it">
                A customer shows here while its calls are running, and after a large body or a refusal.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Card>
  );
}

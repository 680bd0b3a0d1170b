import type { OpsOutput } from "@/components/ops";
import {
  Badge,
  ButtonLink,
  Card,
  type Column,
  DataTable,
  formatCount,
  IdLink,
  KeyValues,
  Meter,
  OutcomeBadge,
  pagePath,
  Time,
} from "@/components/ui";

type Request = OpsOutput<"GET /requests/:id">;
type Limit = NonNullable<Request["limit"]>;
type Window = NonNullable<Limit["window"]>;

const REFUSALS: Record<NonNullable<Limit["refused_by"]>, string> = {
  window: "Refused by the window",
  burst: "Refused by the burst limit",
  concurrency: "Refused by the concurrency limit",
  quota: "Refused by a quota",
  upstream: "Refused by the upstream",
};

export function LimitCard({ limit: { pool, limit, used, refused_by } }: { limit: Limit }) {
  return (
    <Card title="Limit decision">
      <KeyValues
        items={{
          Decision: refused_by ? (
            <Badge tone="warn">{REFUSALS[refused_by]}</Badge>
          ) : (
            <Badge tone="good">Admitted</Badge>
          ),
          Pool: pool !== null && <code>{pool}</code>,
          Window: limit !== null && used !== null && <Meter label="Used of the window" value={used} max={limit} />,
        }}
      />
    </Card>
  );
}

const COLUMNS: Column<Window["calls"][number]>[] = [
  {
    header: "API key",
    grow: true,
    className: "w-3/5",
    cell: ({ api_key_id, api_key_hint }) => (
      <>
        <IdLink id={api_key_id} /> {api_key_hint && <span className="text-muted">ends in {api_key_hint}</span>}
      </>
    ),
  },
  { header: "Outcome", cell: ({ outcome }) => <OutcomeBadge outcome={outcome} /> },
  { header: "Calls", align: "right", cell: ({ calls }) => formatCount(calls) },
];

export function WindowCard({ request, window }: { request: Request; window: Window }) {
  const { since, until, calls, limit } = window;
  const missing = (limit ?? 0) - calls.reduce((sum, row) => sum + row.calls, 0);
  const description = (
    <>
      From <Time at={since} /> to <Time at={until} />. Replays and other refusals count too.
      {missing > 0 && ` ${formatCount(missing)} more were admitted, but have no row in the log.`}
    </>
  );
  const rows = pagePath("requests", { customer: request.customer_id, pool: request.pool, since, until });
  const title = "Calls that filled the window";
  return (
    <Card
      flush
      title={title}
      description={description}
      actions={
        <ButtonLink size="sm" href={rows}>
          Show them
        </ButtonLink>
      }
    >
      <DataTable label={title} columns={COLUMNS} rows={calls} />
    </Card>
  );
}

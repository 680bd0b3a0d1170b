import type { OpsItem } from "@/components/ops";
import { CustomerLink } from "@/components/ops";
import { describePool } from "@/components/plans/limit-fields";
import { type Column, cx, formatCount, formatMinute, formatUtc, IdLink, Meter, Time } from "@/components/ui";

export type Usage = OpsItem<"GET /usage">;

export const rowIdOf = ({ customer_id, api_key_id, pool, minute }: Usage) =>
  [customer_id, api_key_id, pool, minute].join("~");

export function subjectOf(rowId: string) {
  const [customer = "", apiKey, pool = ""] = rowId.split("~");
  return { customer, api_key: apiKey || undefined, pool };
}

export const describeLimit = ({ limit, burst, window_seconds }: Usage) =>
  limit === null || window_seconds === null ? null : describePool({ limit, burst, window_seconds });

/** A minute's calls can be set against the limit only if the window is a minute too. */
export function Used({ pool, used, limit, minute, window_seconds }: Usage) {
  if (limit === null || (minute && window_seconds !== 60)) return formatCount(used);
  return <Meter label={`Calls in the ${pool} pool`} value={used} max={limit} />;
}

const refusals = (count: number) => (
  <span className={cx(count ? "font-medium text-warn" : "text-muted")}>{formatCount(count)}</span>
);

const SHARED: Column<Usage>[] = [
  {
    header: "Customer",
    grow: true,
    className: "md:w-1/5",
    cell: (row) => <CustomerLink id={row.customer_id} name={row.customer_name} />,
  },
  {
    header: "API key",
    hideBelow: "xl",
    cell: ({ api_key_id: id, minute }) =>
      id || minute ? <IdLink id={id} /> : <span className="text-muted">Shared</span>,
  },
  { header: "Pool", cell: ({ pool }) => <code>{pool}</code> },
  { header: "Used", className: "md:w-1/4", cell: (row) => <Used {...row} /> },
  { header: "Limit", hideBelow: "xl", className: "text-muted", cell: describeLimit },
  { header: "Window refusals", align: "right", cell: (row) => refusals(row.window_refusals) },
  { header: "Burst refusals", align: "right", cell: (row) => refusals(row.burst_refusals) },
];

export const NOW_COLUMNS: Column<Usage>[] = [
  ...SHARED,
  {
    header: "Frees",
    align: "right",
    hideBelow: "md",
    className: "min-w-24 text-muted",
    cell: ({ used, reset_at }) => <Time at={used ? reset_at : null} relative />,
  },
];

export const MINUTE_COLUMNS: Column<Usage>[] = [
  { header: "Minute", cell: ({ minute }) => minute && <time title={formatUtc(minute)}>{formatMinute(minute)}</time> },
  ...SHARED,
];

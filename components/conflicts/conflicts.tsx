"use client";

import { GitCompareArrows } from "lucide-react";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { CustomerLink, type OpsItem, useOps, useOpsList } from "@/components/ops";
import { Answer } from "@/components/requests/answer";
import { RequestLine } from "@/components/requests/cells";
import {
  Card,
  type Column,
  DataTable,
  Empty,
  FilterBar,
  type FilterValues,
  formatCount,
  IdLink,
  Loaded,
  Page,
  plural,
  Segmented,
  Time,
  useFilters,
  VisibleText,
} from "@/components/ui";
import { FieldValue } from "./change";
import { Comparison } from "./comparison";

const VIEWS = [
  { value: "grouped", label: "By field" },
  { value: "each", label: "Each conflict" },
] as const;

const GROUP_COLUMNS: Column<OpsItem<"GET /conflicts">>[] = [
  { header: "Customer", cell: (group) => <CustomerLink id={group.customer_id} name={group.customer_name} /> },
  { header: "Route", cell: ({ route }) => <code>{route}</code> },
  { header: "Field", cell: ({ field }) => field && <code className="font-medium text-clash">{field}</code> },
  {
    header: "Latest change",
    grow: true,
    cell: ({ example }) =>
      example && (
        <>
          <FieldValue field={example} side="before" /> <span className="px-1 text-muted">to</span>{" "}
          <FieldValue field={example} side="after" />
        </>
      ),
  },
  { header: "Conflicts", align: "right", cell: ({ conflicts }) => formatCount(conflicts) },
  { header: "Keys", align: "right", hideBelow: "xl", cell: ({ keys }) => formatCount(keys) },
  { header: "Last seen", cell: ({ last_at }) => <Time at={last_at} /> },
];

const REQUEST_COLUMNS: Column<OpsItem<"GET /requests">>[] = [
  { header: "Time", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Customer", cell: (request) => <CustomerLink id={request.customer_id} name={request.customer_name} /> },
  { header: "Request", grow: true, cell: (request) => <RequestLine request={request} /> },
  { header: "Idempotency key", grow: true, cell: ({ key }) => key && <VisibleText text={key} /> },
  { header: "ID", hideBelow: "md", cell: ({ id }) => <IdLink id={id} /> },
];

/** A row's ID starts with that of a request. */
const PANEL = { title: "Conflict", render: (rowId: string) => <Conflict id={rowId.split(" ")[0] ?? ""} /> };

const NONE = (
  <Empty icon={GitCompareArrows} title="No conflicts">
    When a client sends a different request under an idempotency key that it has used, the change shows here.
  </Empty>
);

type Query = FilterValues<"since" | "until" | "api" | "customer" | "route">;

export function Conflicts() {
  const filters = useFilters(["since", "until", "api", "customer", "route"]);
  const [view, setView] = useQueryState("view", parseAsStringLiteral(["grouped", "each"]).withDefault("grouped"));
  const description =
    "An idempotency key sent again with a different request. A field that keeps changing points at the client's bug.";
  return (
    <Page title="Conflicts" description={description}>
      <FilterBar filters={filters} fields={["since", "api", "customer", "route"]}>
        <Segmented label="View" options={VIEWS} value={view} onChange={(chosen) => setView(chosen)} />
      </FilterBar>
      {view === "grouped" ? <Groups query={filters.values} /> : <Each query={filters.values} />}
    </Page>
  );
}

function Groups({ query }: { query: Query }) {
  const groups = useOps("GET /conflicts", { ...query, limit: 200 }, { keepPrevious: true });
  return (
    <Loaded query={groups}>
      {({ data, conflicts, has_more, searched_back_to }) => (
        <>
          <DataTable
            label="Conflicts by field"
            columns={GROUP_COLUMNS}
            rows={data}
            rowId={({ request_id, field }) => `${request_id} ${field}`}
            panel={PANEL}
            empty={NONE}
          />
          {(conflicts > 0 || searched_back_to) && (
            <p className="text-muted text-xs">
              {has_more ? "The largest groups of " : "From "}
              {plural(conflicts, "conflict")}. One that changed several fields counts under each.
              {searched_back_to && (
                <>
                  {" "}
                  Those before <Time at={searched_back_to} /> are left out: choose a time range or a customer to see
                  them.
                </>
              )}
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}

function Each({ query }: { query: Query }) {
  const list = useOpsList("GET /requests", { ...query, outcome: "conflict" });
  return <DataTable label="Conflicts" columns={REQUEST_COLUMNS} list={list} panel={PANEL} empty={NONE} />;
}

function Conflict({ id }: { id: string }) {
  return (
    <Loaded query={useOps("GET /requests/:id", { id })}>
      {(request) => (
        <>
          <Answer request={request} />
          <Card flush>
            <Comparison request={request} />
          </Card>
        </>
      )}
    </Loaded>
  );
}

"use client";

import { Pause, Radio } from "lucide-react";
import { parseAsBoolean, useQueryState } from "nuqs";
import { CustomerLink, downloadCsv, type OpsItem, useOpsList } from "@/components/ops";
import {
  Button,
  ButtonLink,
  type Column,
  CsvButton,
  DataTable,
  Empty,
  FilterBar,
  formatSpan,
  IdLink,
  OutcomeBadge,
  optionsOf,
  Page,
  pagePath,
  pathOfId,
  StatusCode,
  Time,
  useFilters,
} from "@/components/ui";
import { OUTCOMES } from "@/lib/ops/vocabulary";
import { Charged, RequestLine } from "./cells";

const TAIL_MS = 1000;

const COLUMNS: Column<OpsItem<"GET /requests">>[] = [
  { header: "Time", cell: ({ created_at }) => <Time at={created_at} /> },
  {
    header: "Outcome",
    cell: ({ outcome, status }) => (
      <span className="flex items-center gap-2">
        {status !== null && <StatusCode status={status} />}
        <OutcomeBadge outcome={outcome} status={status} />
      </span>
    ),
  },
  { header: "Request", grow: true, cell: (request) => <RequestLine request={request} /> },
  { header: "Customer", cell: (request) => <CustomerLink id={request.customer_id} name={request.customer_name} /> },
  { header: "Charged", align: "right", cell: (request) => <Charged request={request} /> },
  { header: "Took", align: "right", hideBelow: "xl", cell: ({ duration_ms }) => formatSpan(duration_ms ?? 0) },
  { header: "ID", hideBelow: "md", cell: ({ id }) => <IdLink id={id} /> },
];

const FILTERS = [
  "since",
  "until",
  "api",
  "customer",
  "outcome",
  "status",
  "route",
  "pool",
  "api_key",
  "key",
  "operation",
] as const;

export function Requests() {
  const filters = useFilters(FILTERS);
  const [live, setLive] = useQueryState("live", parseAsBoolean.withDefault(false));
  const list = useOpsList("GET /requests", filters.values, { refreshMs: live ? TAIL_MS : undefined });
  const actions = (
    <>
      <Button
        icon={live ? Pause : Radio}
        variant={live ? "primary" : "secondary"}
        aria-pressed={live}
        onClick={() => setLive(!live)}
      >
        Live tail
      </Button>
      <CsvButton download={() => downloadCsv("GET /requests", filters.values)} />
    </>
  );
  const empty = filters.active ? (
    <Empty title="No request matches" action={<Button onClick={filters.clear}>Show all requests</Button>}>
      To find one request, paste its ID into the search box.
    </Empty>
  ) : (
    <Empty title="No requests yet" action={<ButtonLink href={pagePath("")}>Send the first one</ButtonLink>}>
      Every call to your APIs is listed here, with what happened to it.
    </Empty>
  );
  return (
    <Page
      title="Requests"
      description="Every call, and what became of it. Open one for the answer in plain words."
      actions={actions}
    >
      <FilterBar
        filters={filters}
        fields={[
          "since",
          "api",
          "customer",
          { name: "outcome", options: optionsOf(OUTCOMES) },
          { name: "status", suggestions: ["2xx", "4xx", "5xx", "4xx,5xx", "401", "402", "429"] },
          "route",
          { name: "pool", placeholder: "write" },
          { name: "api_key", placeholder: "key_…" },
          "key",
          { name: "operation", placeholder: "op_…" },
        ]}
      />
      <DataTable label="Requests" columns={COLUMNS} list={list} href={({ id }) => pathOfId(id)} empty={empty} />
    </Page>
  );
}

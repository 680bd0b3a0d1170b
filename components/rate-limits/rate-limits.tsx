"use client";

import { Gauge } from "lucide-react";
import { useQueryState } from "nuqs";
import { useOps, useOpsList } from "@/components/ops";
import { Card, DataTable, Empty, FilterBar, Loaded, Page, Segmented, useFilters } from "@/components/ui";
import { RefusalChart } from "./charts";
import { MINUTE_COLUMNS, NOW_COLUMNS, rowIdOf, type Usage } from "./columns";
import { PoolPanel } from "./pool-panel";
import { Shares } from "./shares";

const VIEWS = [
  { value: "now", label: "Now" },
  { value: "minutes", label: "By minute" },
] as const;

const REFUSED = {
  name: "refused",
  label: "Refusals",
  options: [{ value: "true", label: "Only with refusals" }],
} as const;

const refusals = ({ window_refusals, burst_refusals }: Usage) => window_refusals + burst_refusals;
const fullness = ({ used, limit }: Usage) => (limit ? used / limit : 1);

/** The pools in use now, and those that refused calls in the period, each with the period's refusals. */
function withRefusals(inUse: Usage[], refusing: Usage[], onlyRefusing: boolean): Usage[] {
  const rows = new Map(refusing.map((row) => [rowIdOf(row), row]));
  for (const row of inUse) {
    const refused = rows.get(rowIdOf(row));
    const { window_refusals = 0, burst_refusals = 0 } = refused ?? {};
    if (refused || !onlyRefusing) rows.set(rowIdOf(row), { ...row, window_refusals, burst_refusals });
  }
  return [...rows.values()].sort((a, b) => refusals(b) - refusals(a) || fullness(b) - fullness(a));
}

export function RateLimits() {
  const filters = useFilters(["api", "customer", "pool", "refused", "since", "until"], { since: "1h" });
  const [view, setView] = useQueryState("view");
  const byMinute = view === "minutes";
  const { since, until, refused, ...subject } = filters.values;

  const history = useOps("GET /usage/history", { ...subject, since, until }, { refreshMs: 15_000, keepPrevious: true });
  const span = byMinute ? { since, until } : { limit: 200 };
  const list = useOpsList("GET /usage", { ...subject, refused, ...span }, { refreshMs: byMinute ? 15_000 : 3000 });
  const refusing = useOps("GET /usage", { ...subject, since, until, summed: true, limit: 200 }, { enabled: !byMinute })
    .data?.data;
  const rows = byMinute ? list.rows : list.rows && withRefusals(list.rows, refusing ?? [], refused !== undefined);

  return (
    <Page
      title="Rate limits"
      description="How much of each pool is spent, and which limit refused a call: the window's or the burst."
    >
      <FilterBar filters={filters} fields={["since", "api", "customer", "pool", REFUSED]} />
      <Card title="Refused calls">
        <Loaded query={history}>
          {(data) => <RefusalChart history={data} scope={{ ...filters.values, refused: undefined }} />}
        </Loaded>
      </Card>
      <Card
        flush
        title="Usage"
        description={
          byMinute
            ? "Calls admitted in each minute, against the limit in force now."
            : "Those that refused the most calls in this period come first, and then the fullest."
        }
        actions={
          <Segmented
            label="View"
            options={VIEWS}
            value={byMinute ? "minutes" : "now"}
            onChange={(to) => setView(to === "now" ? null : to)}
          />
        }
      >
        <DataTable
          label="Usage"
          columns={byMinute ? MINUTE_COLUMNS : NOW_COLUMNS}
          list={list}
          rows={rows}
          rowId={rowIdOf}
          panel={{ title: "Pool usage", render: (id) => <PoolPanel id={id} range={{ since, until }} /> }}
          empty={
            <Empty icon={Gauge} title={byMinute ? "No usage in this period" : "No pool is in use"}>
              {filters.active
                ? "Remove a filter to see more."
                : "A pool shows here once a customer calls. Filter by a customer to see its idle pools too."}
            </Empty>
          }
        />
      </Card>
      <Shares api={subject.api} customer={subject.customer} />
    </Page>
  );
}

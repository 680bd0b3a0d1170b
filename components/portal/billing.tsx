"use client";

import { EntryAbout } from "@/components/billing/entry-name";
import { MonthPicker, monthName, readMonth } from "@/components/billing/month-picker";
import { Routes, UsageLines } from "@/components/billing/statement";
import {
  Card,
  type Column,
  CsvButton,
  DataTable,
  Empty,
  FilterBar,
  formatCount,
  humanize,
  Loaded,
  Money,
  optionsOf,
  Page,
  plural,
  Stat,
  Stats,
  Time,
  useFilters,
} from "@/components/ui";
import { iso, monthOf, monthSpan } from "@/lib/base/util/time";
import { LEDGER_KINDS } from "@/lib/ops/vocabulary";
import { downloadCsv, type Item, useList, useRead, useVisit } from "./data";

export function Billing() {
  const { values, set } = useFilters(["month"]);
  const month = readMonth(values.month);
  const statements = useRead("GET /statements", { month });
  const account = useRead("GET /account").data;
  const actions = (
    <>
      <MonthPicker month={month} first={account?.created_at.slice(0, 7)} onPick={(month) => set({ month })} />
      <CsvButton download={() => downloadCsv("GET /statements", { month })}>Statement as CSV</CsvButton>
    </>
  );
  const standing = month === monthOf(Date.now()) ? "so far: the month is still open" : "in UTC";
  return (
    <Page title="Billing" description={`Your statement for ${monthName(month)}, ${standing}.`} actions={actions}>
      <Loaded query={statements}>
        {({ data: [statement] }) =>
          statement ? (
            <Statement statement={statement} isPostpaid={account?.billing === "postpaid"} />
          ) : (
            <Card flush>
              <Empty title="This account did not exist yet" />
            </Card>
          )
        }
      </Loaded>
      <Ledger key={month} month={month} />
    </Page>
  );
}

function Statement({ statement, isPostpaid }: { statement: Item<"GET /statements">; isPostpaid: boolean }) {
  const { api, calls, charged, refunded, amount_due: due, routes, usage, peaks } = statement;
  return (
    <>
      <Stats>
        <Stat label="Charged" value={<Money amount={charged} api={api} />} hint={`For ${plural(calls, "call")}`} />
        <Stat label="Refunded" value={<Money amount={refunded} api={api} />} hint="In this month" />
        {(isPostpaid || due > 0) && (
          <Stat label="Due" value={<Money amount={due} api={api} />} hint="What no credit paid" />
        )}
        {Object.entries(peaks).map(([quota, peak]) => (
          <Stat key={quota} label={`${humanize(quota)} peak`} value={formatCount(peak)} hint="The most in use" />
        ))}
      </Stats>
      <Routes api={api} routes={routes} />
      {usage.length > 0 && (
        <Card title="Metered usage" flush>
          <UsageLines api={api} lines={usage} />
        </Card>
      )}
    </>
  );
}

function Ledger({ month }: { month: string }) {
  const api = useVisit().api.name;
  const filters = useFilters(["kind"]);
  const { start, end } = monthSpan(month);
  const args = { ...filters.values, since: iso(start), until: iso(end) };
  const list = useList("GET /ledger", { ...args, limit: 20 });
  const columns: Column<Item<"GET /ledger">>[] = [
    { header: "Entry", grow: true, className: "md:w-1/2", cell: (entry) => <EntryAbout entry={entry} api={api} /> },
    { header: "Amount", align: "right", cell: ({ amount }) => <Money signed amount={amount} api={api} /> },
    {
      header: "Balance",
      align: "right",
      className: "text-muted",
      cell: ({ balance }) => <Money amount={balance} api={api} />,
    },
    { header: "Time", align: "right", cell: ({ created_at }) => <Time at={created_at} /> },
  ];
  const actions = (
    <FilterBar filters={filters} fields={[{ name: "kind", options: optionsOf(LEDGER_KINDS) }]}>
      <CsvButton size="sm" download={() => downloadCsv("GET /ledger", args)}>
        Ledger as CSV
      </CsvButton>
    </FilterBar>
  );
  return (
    <Card title="Ledger" description="Every change to the balance in this month." actions={actions} flush>
      <DataTable label="Ledger" columns={columns} list={list} empty={<Empty title="No entries" />} />
    </Card>
  );
}

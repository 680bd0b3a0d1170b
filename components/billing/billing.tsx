"use client";

import { CustomerLink, downloadCsv, type OpsItem, useApis, useOps, useOpsList } from "@/components/ops";
import {
  Card,
  type Column,
  CsvButton,
  DataTable,
  Empty,
  formatCount,
  humanize,
  KeyValues,
  Loaded,
  Money,
  Page,
  plural,
  SearchBox,
  Select,
  Stat,
  Stats,
  useDebounced,
  useFilters,
} from "@/components/ui";
import { monthOf } from "@/lib/base/util/time";
import { MonthPicker, monthName, readMonth } from "./month-picker";
import { Routes, sumColumns, UsageLines } from "./statement";
import { UsageOfMonth } from "./usage-of-month";

type Statement = OpsItem<"GET /statements">;
export function Billing() {
  const apis = useApis();
  const filters = useFilters(["api", "month", "q"]);
  const thisMonth = monthOf(Date.now());
  const { api = apis[0]?.name ?? "", month: asked = "" } = filters.values;
  const month = readMonth(asked);
  const args = { api, month, q: useDebounced(filters.values.q?.trim()) };
  const list = useOpsList("GET /statements", args);
  const totals = useOps("GET /statements/totals", { api, month });

  const quotas = [...new Set(list.rows?.flatMap(({ peaks }) => Object.keys(peaks)))];
  const columns: Column<Statement>[] = [
    { header: "Customer", grow: true, cell: ({ customer_id, name }) => <CustomerLink id={customer_id} name={name} /> },
    { header: "Plan", hideBelow: "xl", cell: ({ plan }) => plan },
    ...quotas.map(
      (quota): Column<Statement> => ({
        header: `${humanize(quota)} peak`,
        align: "right",
        cell: ({ peaks }) => peaks[quota]?.toLocaleString("en"),
      }),
    ),
    ...sumColumns<Statement>(api),
    {
      header: "Due",
      align: "right",
      className: "font-medium",
      cell: ({ amount_due }) => <Money amount={amount_due || null} api={api} />,
    },
  ];

  return (
    <Page
      title="Billing"
      description="Each customer's statement for a UTC month. A refund counts in the month in which it is made."
      actions={<CsvButton download={() => downloadCsv("GET /statements", args)} />}
    >
      <div className="flex flex-wrap items-center gap-3">
        {apis.length > 1 && (
          <Select
            aria-label="API"
            options={apis.map(({ name }) => name)}
            value={api}
            onChange={({ target }) => filters.set({ api: target.value })}
          />
        )}
        <MonthPicker month={month} onPick={(month) => filters.set({ month })} />
        {month === thisMonth && <span className="text-muted">So far: this month is still open.</span>}
      </div>
      <Loaded query={totals}>
        {({ calls, charged, refunded, amount_due, customers, routes }) => (
          <>
            <Stats>
              <Stat
                label="Due"
                value={<Money amount={amount_due} api={api} />}
                hint="To invoice: what no credit paid"
              />
              <Stat
                label="Net"
                value={<Money amount={charged - refunded} api={api} />}
                hint={`From ${plural(customers, "customer")}`}
              />
              <Stat
                label="Charged"
                value={<Money amount={charged} api={api} />}
                hint={`For ${plural(calls, "call")}`}
              />
              <Stat label="Refunded" value={<Money amount={refunded} api={api} />} />
            </Stats>
            {routes.length > 0 && <Routes api={api} routes={routes} />}
          </>
        )}
      </Loaded>
      <UsageOfMonth api={api} month={month} />
      <Card title="By customer" flush actions={<SearchBox filters={filters} label="Name, ID or external ID" />}>
        <DataTable
          label="Statements"
          columns={columns}
          list={list}
          rowId={({ customer_id }) => customer_id}
          panel={{
            title: `Statement for ${monthName(month)}`,
            render: (id) => <OneStatement api={api} month={month} customer={id} />,
          }}
          empty={<Empty title={args.q ? "No customer matches" : "There were no customers in this month"} />}
        />
      </Card>
    </Page>
  );
}

function OneStatement(args: { api: string; month: string; customer: string }) {
  return (
    <Loaded query={useOps("GET /statements", args)}>
      {({ data: [statement] }) => {
        if (!statement) return <Empty title="This customer has no statement for this month" />;
        const { api, customer_id, name, external_id, charged, refunded, amount_due, peaks, routes, usage } = statement;
        const peakItems = Object.entries(peaks).map(([quota, peak]) => [`${humanize(quota)} peak`, formatCount(peak)]);
        return (
          <>
            <KeyValues
              items={{
                Customer: <CustomerLink id={customer_id} name={name} />,
                "External ID": external_id && <code>{external_id}</code>,
                Net: <Money amount={charged - refunded} api={api} />,
                Due: <Money amount={amount_due} api={api} />,
                ...Object.fromEntries(peakItems),
              }}
            />
            <Routes api={api} routes={routes} />
            {usage.length > 0 && (
              <Card title="Metered usage" flush>
                <UsageLines api={api} lines={usage} />
              </Card>
            )}
            <CsvButton download={() => downloadCsv("GET /statements", args)} className="justify-self-start" />
          </>
        );
      }}
    </Loaded>
  );
}

"use client";

import { ScrollText } from "lucide-react";
import { CustomerLink, downloadCsv, useOps, useOpsList } from "@/components/ops";
import {
  Card,
  type Column,
  CsvButton,
  DataTable,
  Empty,
  FilterBar,
  humanize,
  IdLink,
  JsonView,
  KeyValues,
  Loaded,
  Page,
  Time,
  useFilters,
} from "@/components/ui";
import { type AuditEntry, Summary } from "./summary";

const Target = ({ id }: { id: string }) => (id.startsWith("cus_") ? <CustomerLink id={id} /> : <IdLink id={id} />);

const COLUMNS: Column<AuditEntry>[] = [
  { header: "Time", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Actor", cell: ({ actor }) => actor },
  { header: "Action", cell: ({ action }) => <code>{action}</code> },
  { header: "Target", cell: ({ target }) => <Target id={target} /> },
  {
    header: "Change",
    grow: true,
    className: "text-muted md:w-1/2 whitespace-normal! wrap-anywhere",
    cell: (entry) => <Summary {...entry} />,
  },
];

export function Audit() {
  const filters = useFilters(["since", "until", "actor", "action", "customer", "target"]);
  const choices = useOps("GET /audit/choices", undefined, { staleMs: 30_000 }).data;
  const list = useOpsList("GET /audit", filters.values);
  const empty = filters.active ? (
    <Empty title="No change matches">Change the filters, or clear them.</Empty>
  ) : (
    <Empty icon={ScrollText} title="Nothing has been changed yet" />
  );
  return (
    <Page
      title="Audit log"
      description="Every change made through the dashboard, the ops API, the command line or a customer's portal. It is kept for good."
      actions={<CsvButton download={() => downloadCsv("GET /audit", filters.values)} />}
    >
      <FilterBar
        filters={filters}
        fields={[
          "since",
          { name: "actor", suggestions: choices?.actors ?? [] },
          { name: "action", suggestions: choices?.actions ?? [] },
          "customer",
          { name: "target", placeholder: "An ID" },
        ]}
      />
      <DataTable
        label="Audit log"
        columns={COLUMNS}
        list={list}
        empty={empty}
        panel={{ title: "Change", render: (id) => <Entry id={id} /> }}
      />
    </Page>
  );
}

function Entry({ id }: { id: string }) {
  return (
    <Loaded query={useOps("GET /audit", { id })}>
      {({ data: [entry] }) => {
        if (!entry) return <Empty title="The audit log has no such entry" />;
        const { created_at, actor, role, address, action, target, before, after } = entry;
        return (
          <>
            <KeyValues
              items={{
                Time: <Time at={created_at} />,
                Actor: `${actor} · ${humanize(role)}`,
                Address: address && <code>{address}</code>,
                Action: <code>{action}</code>,
                Target: <IdLink id={target} full />,
              }}
            />
            {Object.entries({ Before: before, After: after }).map(
              ([side, value]) =>
                value !== null && (
                  <Card key={side} title={side}>
                    <JsonView value={value} label={`the value ${side.toLowerCase()}`} />
                  </Card>
                ),
            )}
          </>
        );
      }}
    </Loaded>
  );
}

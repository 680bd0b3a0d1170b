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
  { header: "Change", grow: true, className: "text-muted", cell: (entry) => <Summary {...entry} /> },
];

export function Audit() {
  const filters = useFilters(["since", "until", "actor", "action", "target"]);
  const list = useOpsList("GET /audit", filters.query);
  const empty = filters.active ? (
    <Empty title="No change matches">Change the filters, or clear them.</Empty>
  ) : (
    <Empty icon={ScrollText} title="Nothing has been changed yet" />
  );
  return (
    <Page
      title="Audit log"
      description="Every change made through the dashboard, the ops API or the command line. It is kept for good."
      actions={<CsvButton download={() => downloadCsv("GET /audit", filters.query)} />}
    >
      <FilterBar
        filters={filters}
        fields={[
          "since",
          { name: "actor", placeholder: "An email address or a token's name" },
          { name: "action", placeholder: "credit.grant" },
          { name: "target", placeholder: "cus_…" },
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

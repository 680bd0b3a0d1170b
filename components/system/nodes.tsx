"use client";

import { type OpsItem, useOps, useOpsList } from "@/components/ops";
import { Badge, Callout, Card, type Column, DataTable, None, Time } from "@/components/ui";

type Node = OpsItem<"GET /nodes">;

const config = ({ config, config_refused }: Node) => (
  <span className="inline-flex flex-wrap items-center gap-x-2">
    {config ? <code>{config}</code> : <None />}
    {config_refused && <Badge tone="bad">Refused a later one</Badge>}
  </span>
);

const COLUMNS: Column<Node>[] = [
  { header: "Node", grow: true, cell: ({ name }) => <code>{name}</code> },
  { header: "Config", cell: config },
  { header: "Loaded", cell: ({ config_loaded_at }) => <Time at={config_loaded_at} /> },
  { header: "Started", hideBelow: "xl", cell: ({ started_at }) => <Time at={started_at} /> },
  { header: "Last seen", cell: ({ seen_at }) => <Time at={seen_at} relative /> },
];

export function Nodes() {
  const list = useOpsList("GET /nodes");
  const refusal = useOps("GET /attention").data?.items.find(({ type }) => type === "config.refused");
  const configs = new Set(list.rows?.map(({ config }) => config));
  return (
    <>
      {refusal && (
        <Callout tone="bad" title={refusal.title}>
          {refusal.advice}
          <pre className="wrap-anywhere mt-2 whitespace-pre-wrap text-xs">{refusal.detail}</pre>
        </Callout>
      )}
      <Card
        title="Nodes"
        description="A config's digest covers its file and those that it imports. SIGHUP reloads them."
        actions={configs.size > 1 && <Badge tone="warn">{configs.size} different configs are in force</Badge>}
        flush
      >
        <DataTable label="Nodes" columns={COLUMNS} list={list} rowId={({ name }) => name} />
      </Card>
    </>
  );
}

"use client";

import { Badge, Card, type Column, Cost, DataTable, formatQuantity, Money } from "@/components/ui";
import { costOf, toDecimal } from "@/lib/base/util/decimal";

export interface Costed {
  usage: Record<string, number> | null;
  rates: Record<string, number> | null;
  per: number | null;
  label: string | null;
  cost: string | null;
  estimated: boolean;
  uncollected: number;
}

/** How a metered charge was worked out. Nothing for any other. */
export function UsageCard({ charge, api }: { charge: Costed; api: string | null }) {
  if (!charge.usage || charge.cost === null) return null;
  const { usage, rates, label, cost, estimated, uncollected } = charge;
  const per = charge.per ?? 1;
  const rows = Object.entries(usage).map(([name, quantity]) => ({ name, quantity, rate: rates?.[name] ?? 0 }));
  if (rows.length === 0) return null;
  const columns: Column<(typeof rows)[number]>[] = [
    { header: "Of", grow: true, cell: ({ name }) => <code>{name}</code> },
    { header: "Quantity", align: "right", cell: ({ quantity }) => formatQuantity(quantity) },
    {
      header: per === 1 ? "Rate" : `Rate per ${formatQuantity(per)}`,
      align: "right",
      cell: ({ rate }) => <Cost cost={toDecimal(rate)} api={api} />,
    },
    {
      header: "Cost",
      align: "right",
      cell: ({ quantity, rate }) => <Cost cost={costOf(quantity, rate, per)} api={api} />,
    },
  ];
  return (
    <Card flush title="What it used" description={label} actions={estimated && <Badge tone="warn">Estimated</Badge>}>
      <DataTable label="What it used" columns={columns} rows={rows} />
      <p className="flex flex-wrap justify-end gap-x-4 border-t px-4 py-2">
        {uncollected > 0 && (
          <span className="text-warn">
            <Money amount={uncollected} api={api} /> uncollected
          </span>
        )}
        <span className="font-medium">
          In all <Cost cost={cost} api={api} />
        </span>
      </p>
    </Card>
  );
}

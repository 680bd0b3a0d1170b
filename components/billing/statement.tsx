"use client";

import { Card, type Column, Cost, DataTable, Empty, formatCount, formatQuantity, Money } from "@/components/ui";
import type { OpsItem } from "@/lib/ops/types";

type Statement = OpsItem<"GET /statements">;
export type UsageLine = Statement["usage"][number];
type Sums = Pick<Statement, "calls" | "charged" | "refunded">;

export function sumColumns<Row extends Sums>(api: string): Column<Row>[] {
  const money = (amount: number) => (amount === 0 ? null : <Money amount={amount} api={api} />);
  return [
    { header: "Priced calls", align: "right", cell: ({ calls }) => (calls === 0 ? null : formatCount(calls)) },
    { header: "Charged", align: "right", cell: ({ charged }) => money(charged) },
    { header: "Refunded", align: "right", cell: ({ refunded }) => money(refunded) },
    { header: "Net", align: "right", hideBelow: "xl", cell: ({ charged, refunded }) => money(charged - refunded) },
  ];
}

export function Routes({ api, routes }: Pick<Statement, "api" | "routes">) {
  return (
    <Card title="By route" flush>
      <DataTable
        label="Routes"
        columns={[
          { header: "Route", grow: true, cell: ({ route }) => <code>{route}</code> },
          ...sumColumns<Statement["routes"][number]>(api),
        ]}
        rows={routes}
        rowId={({ route }) => route}
        empty={<Empty title="No priced calls in this month" />}
      />
    </Card>
  );
}

/** What metered calls used, and its exact cost. */
export function UsageLines({ api, lines }: { api: string; lines: UsageLine[] }) {
  const columns: Column<UsageLine>[] = [
    { header: "Route", grow: true, cell: ({ route }) => <code>{route}</code> },
    { header: "Label", cell: ({ label }) => label },
    {
      header: "Used",
      align: "right",
      cell: ({ name, quantity }) => (
        <>
          {formatQuantity(quantity)} <span className="text-muted">{name.replaceAll("_", " ")}</span>
        </>
      ),
    },
    { header: "Cost", align: "right", cell: ({ cost }) => <Cost cost={cost} api={api} /> },
  ];
  return <DataTable label="Metered usage" columns={columns} rows={lines} />;
}

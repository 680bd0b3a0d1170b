"use client";

import { EntryAbout } from "@/components/billing/entry-name";
import { Refund } from "@/components/operations/refund";
import { downloadCsv, type OpsItem, RoleGate, useOpsList } from "@/components/ops";
import {
  Card,
  type Column,
  CsvButton,
  DataTable,
  Empty,
  FilterBar,
  Money,
  optionsOf,
  Time,
  useFilters,
} from "@/components/ui";
import { LEDGER_KINDS } from "@/lib/ops/vocabulary";
import { GrantCredit, ReverseGrant, TakeBackCredit } from "./move-credit";
import type { Customer, OfCustomer } from "./types";

type Entry = OpsItem<"GET /customers/:id/ledger">;

function Undo({ entry, customer }: OfCustomer & { entry: Entry }) {
  const { kind, amount, operation_id, refunded, refunded_amount, reversed } = entry;
  if (refunded || reversed) return <span className="text-muted text-xs">{refunded ? "Refunded" : "Reversed"}</span>;
  if (kind === "charge" && operation_id && amount < 0) {
    return <Refund operationId={operation_id} amount={-amount - refunded_amount} api={customer.api} />;
  }
  if (kind !== "grant" || amount < 0) return null;
  return (
    <RoleGate least="operator">
      <ReverseGrant customer={customer} grant={entry} />
    </RoleGate>
  );
}

const columns = (customer: Customer, api = customer.api): Column<Entry>[] => [
  { header: "Time", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Entry", grow: true, className: "md:w-1/2", cell: (entry) => <EntryAbout entry={entry} api={api} /> },
  { header: "Amount", align: "right", cell: ({ amount }) => <Money signed amount={amount} api={api} /> },
  {
    header: "Balance",
    align: "right",
    className: "text-muted",
    cell: ({ balance }) => <Money amount={balance} api={api} />,
  },
  { header: "", align: "right", className: "py-1!", cell: (entry) => <Undo entry={entry} customer={customer} /> },
];

export function Ledger({ customer }: OfCustomer) {
  const filters = useFilters(["kind", "reference", "since", "until"]);
  const args = { id: customer.id, ...filters.values };
  const list = useOpsList("GET /customers/:id/ledger", { ...args, limit: 20 });
  const actions = (
    <RoleGate least="operator">
      {customer.balance > customer.reserved && <TakeBackCredit customer={customer} />}
      <GrantCredit customer={customer} />
    </RoleGate>
  );
  const empty = filters.active ? (
    <Empty title="No entry matches" />
  ) : (
    <Empty title="No entries yet">Every change to the balance shows here, and is kept for good.</Empty>
  );
  const fields = [{ name: "kind" as const, options: optionsOf(LEDGER_KINDS) }, { name: "reference" as const }];
  return (
    <Card title="Ledger" flush actions={actions}>
      <div className="border-b px-4 py-2">
        <FilterBar filters={filters} fields={[...fields, "since"]}>
          <CsvButton size="sm" download={() => downloadCsv("GET /customers/:id/ledger", args)} />
        </FilterBar>
      </div>
      <DataTable label="Ledger" columns={columns(customer)} list={list} empty={empty} />
    </Card>
  );
}

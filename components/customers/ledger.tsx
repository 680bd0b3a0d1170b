"use client";

import { Plus } from "lucide-react";
import { Refund } from "@/components/operations/refund";
import { downloadCsv, type OpsItem, RoleGate, useApis, useOpsList, useOpsMutation } from "@/components/ops";
import {
  Badge,
  Button,
  Card,
  type Column,
  Confirm,
  CsvButton,
  DataTable,
  Empty,
  Field,
  FilterBar,
  humanize,
  IdLink,
  Input,
  Money,
  optionsOf,
  Time,
  type Tone,
  useFilters,
  useMoney,
} from "@/components/ui";
import { parseAmount } from "@/lib/base/util/amounts";
import { LEDGER_KINDS, type LedgerKind } from "@/lib/ops/vocabulary";
import type { OfCustomer } from "./types";

type Entry = OpsItem<"GET /customers/:id/ledger">;

const KIND_TONES: Record<LedgerKind, Tone> = {
  grant: "good",
  charge: "neutral",
  refund: "info",
  expiry: "warn",
  reversal: "bad",
};

const columns = (api: string): Column<Entry>[] => [
  { header: "Time", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Kind", cell: ({ kind }) => <Badge tone={KIND_TONES[kind]}>{humanize(kind)}</Badge> },
  {
    header: "For",
    grow: true,
    cell: ({ route, note, request_id }) =>
      (route ?? note) && (
        <span title={note ?? undefined}>
          {route && (
            <IdLink id={request_id}>
              <code className="mr-2">{route}</code>
            </IdLink>
          )}
          {note}
        </span>
      ),
  },
  { header: "Amount", align: "right", cell: ({ amount }) => <Money signed amount={amount} api={api} /> },
  {
    header: "",
    align: "right",
    className: "py-1!",
    cell({ kind, refunded, operation_id, amount }) {
      if (refunded) return <span className="text-muted text-xs">Refunded</span>;
      return kind === "charge" && operation_id && <Refund operationId={operation_id} amount={-amount} api={api} />;
    },
  },
];

export function Ledger({ customer }: OfCustomer) {
  const filters = useFilters(["kind", "since", "until"]);
  const args = { id: customer.id, ...filters.query };
  const list = useOpsList("GET /customers/:id/ledger", { ...args, limit: 20 });
  const actions = (
    <RoleGate least="operator">
      {customer.balance > customer.reserved && <MoveCredit customer={customer} way="back" />}
      <MoveCredit customer={customer} way="in" />
    </RoleGate>
  );
  const empty = filters.active ? (
    <Empty title="No entry matches" />
  ) : (
    <Empty title="No entries yet">Grants, charges and refunds show here, and are kept for good.</Empty>
  );
  return (
    <Card title="Ledger" flush actions={actions}>
      <div className="border-b px-4 py-2">
        <FilterBar filters={filters} fields={[{ name: "kind", options: optionsOf(LEDGER_KINDS) }, "since"]}>
          <CsvButton size="sm" download={() => downloadCsv("GET /customers/:id/ledger", args)} />
        </FilterBar>
      </div>
      <DataTable label="Ledger" columns={columns(customer.api)} list={list} empty={empty} />
    </Card>
  );
}

const WAYS = {
  in: { call: "POST /customers/:id/credits", words: "Grant credit", done: "Granted", icon: Plus },
  back: { call: "POST /customers/:id/debits", words: "Take back credit", done: "Took back", icon: undefined },
} as const;

function MoveCredit({ customer: { id, api, balance, reserved }, way }: OfCustomer & { way: keyof typeof WAYS }) {
  const { call, words, done, icon } = WAYS[way];
  const unit = useApis().find(({ name }) => name === api)?.unit ?? "credits";
  const money = useMoney();
  const move = useOpsMutation(call, { success: ({ amount }) => `${done} ${money(Math.abs(amount), api)}` });
  function submit({ amount: typed = "", note }: Record<string, string>) {
    const amount = parseAmount(typed, unit);
    if (!amount) throw new Error(`Enter an amount above zero, in steps of ${money(1, api)}.`);
    return move.mutateAsync({ id, amount, note });
  }
  return (
    <Confirm
      trigger={
        <Button size="sm" icon={icon}>
          {words}
        </Button>
      }
      title={words}
      description={`Available now: ${money(balance - reserved, api)}.`}
      action={words}
      danger={way === "back"}
      onSubmit={submit}
    >
      <Field label={`Amount in ${unit === "credits" ? unit : unit.currency}`}>
        <Input name="amount" inputMode="decimal" required />
      </Field>
      <Field label="Note" hint="Kept in the ledger: an invoice's number, say.">
        <Input name="note" maxLength={1000} />
      </Field>
    </Confirm>
  );
}

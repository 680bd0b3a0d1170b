"use client";

import { KeyRound } from "lucide-react";
import { CustomerLink, type OpsItem, useCan, useOps, useOpsList } from "@/components/ops";
import {
  Button,
  Callout,
  type Column,
  DataTable,
  Empty,
  FilterBar,
  formatCount,
  IdLink,
  Money,
  optionsOf,
  Page,
  pathOfId,
  StateBadge,
  StatusCode,
  Time,
  useFilters,
  useSelection,
} from "@/components/ui";
import { OPERATION_STATES } from "@/lib/ops/vocabulary";
import { InBulk } from "./bulk";
import { Expiry, KeyName } from "./cells";

const count = (value: number) => (value > 0 ? formatCount(value) : null);

const COLUMNS: Column<OpsItem<"GET /idempotency-keys">>[] = [
  { header: "Key", grow: true, cell: (key) => <KeyName operation={key} /> },
  {
    header: "State",
    cell: ({ state, status }) => (
      <span className="flex items-center gap-2">
        <StateBadge state={state} />
        {status !== null && <StatusCode status={status} />}
      </span>
    ),
  },
  { header: "Customer", cell: (key) => <CustomerLink id={key.customer_id} name={key.customer_name} /> },
  { header: "Route", hideBelow: "xl", cell: ({ route }) => <code>{route}</code> },
  { header: "Replays", align: "right", hideBelow: "md", cell: ({ replays }) => count(replays) },
  { header: "Conflicts", align: "right", hideBelow: "md", cell: ({ conflicts }) => count(conflicts) },
  { header: "First used", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Expires", cell: (key) => <Expiry operation={key} /> },
];

/** Whoever resolves a held key looks for its operation's ID in the backend. */
const HELD_COLUMNS: typeof COLUMNS = [
  ...COLUMNS.filter(({ header }) => ["Key", "Customer", "Route"].includes(header)),
  {
    header: "Operation",
    className: "max-w-none",
    cell: ({ id }) => (
      <span className="[&_code]:whitespace-nowrap">
        <IdLink full id={id} />
      </span>
    ),
  },
  { header: "Reserved", align: "right", cell: ({ reserved, api }) => <Money amount={reserved || null} api={api} /> },
  { header: "Held since", cell: ({ ended_at }) => <Time at={ended_at} /> },
];

const FIELDS = [
  "since",
  "api",
  "customer",
  { name: "state", options: optionsOf(OPERATION_STATES) },
  { name: "status", placeholder: "500" },
  "route",
  "key",
] as const;

export function IdempotencyKeys() {
  const filters = useFilters(["since", "until", "api", "customer", "state", "status", "route", "key"]);
  const list = useOpsList("GET /idempotency-keys", filters.values);
  const showsHeld = filters.values.state === "held";
  const held = useOps(
    "GET /idempotency-keys",
    { ...filters.values, state: "held", limit: 1 },
    { enabled: !filters.values.state },
  );

  const { selection, clear } = useSelection(list.rows);
  const mayChange = useCan("operator");
  const actions = mayChange && (
    <InBulk
      kind={showsHeld ? "resolve" : "purge"}
      filters={filters}
      fields={FIELDS}
      selected={selection.ids}
      onDone={clear}
    />
  );
  const empty = (
    <Empty icon={KeyRound} title={filters.active ? "No idempotency key matches" : "No idempotency keys in use"}>
      A key is listed from its first call until it expires or is purged. Its calls stay under Requests.
    </Empty>
  );
  return (
    <Page title="Idempotency keys" description="Each key in use, and what a retry with it gets." actions={actions}>
      {!filters.values.state && held.data?.data[0] && (
        <Callout
          tone="unsure"
          title="Some keys are held"
          action={
            <Button size="sm" onClick={() => filters.set({ state: "held" })}>
              Show held keys
            </Button>
          }
        >
          Their work may or may not have run. Retries are refused until an operator says which.
        </Callout>
      )}
      <FilterBar filters={filters} fields={FIELDS} />
      <DataTable
        label="Idempotency keys"
        columns={showsHeld ? HELD_COLUMNS : COLUMNS}
        list={list}
        selection={mayChange ? selection : undefined}
        href={({ id }) => pathOfId(id)}
        empty={empty}
      />
    </Page>
  );
}

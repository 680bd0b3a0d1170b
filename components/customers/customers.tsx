"use client";

import { Building2, Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { CustomerLink, RoleGate, useApis, useOpsList, useOpsMutation } from "@/components/ops";
import {
  Button,
  type Column,
  Confirm,
  DataTable,
  Empty,
  Field,
  FilterBar,
  Input,
  Money,
  Page,
  pathOfId,
  SearchBox,
  Select,
  Time,
  useDebounced,
  useFilters,
} from "@/components/ui";
import { Standing } from "./standing";
import type { Customer } from "./types";

const COLUMNS: Column<Customer>[] = [
  {
    header: "Customer",
    grow: true,
    cell: (customer) => (
      <span className="flex items-center gap-2">
        <span className="truncate">
          <CustomerLink id={customer.id} name={customer.name} />
        </span>
        <Standing customer={customer} />
      </span>
    ),
  },
  { header: "External ID", hideBelow: "md", cell: ({ external_id }) => external_id && <code>{external_id}</code> },
  { header: "API", cell: ({ api }) => api },
  { header: "Plan", cell: ({ plan }) => plan },
  { header: "Balance", align: "right", cell: ({ balance, api }) => <Money amount={balance} api={api} /> },
  { header: "Created", align: "right", hideBelow: "xl", cell: ({ created_at }) => <Time at={created_at} /> },
];

const STANDINGS = [
  { value: "false", label: "Active" },
  { value: "true", label: "Disabled" },
];

export function Customers() {
  const filters = useFilters(["api", "plan", "disabled", "q"]);
  const { api, q } = filters.values;
  const list = useOpsList("GET /customers", { ...filters.values, q: useDebounced(q?.trim()) });
  const apis = useApis().filter(({ name }) => !api || name === api);
  const plans = [...new Set(apis.flatMap(({ plans }) => plans))];
  const empty = filters.active ? (
    <Empty title="No customer matches">Change the filters, or clear them.</Empty>
  ) : (
    <Empty icon={Building2} title="No customers yet">
      Create one and give it an API key. With <code>authenticate</code>, customers appear at their first call.
    </Empty>
  );
  return (
    <Page
      title="Customers"
      description="Who calls your APIs, on which plan, and with what balance."
      actions={
        <RoleGate least="operator">
          <NewCustomer api={api} />
        </RoleGate>
      }
    >
      <div className="flex flex-wrap items-center gap-2">
        <SearchBox filters={filters} label="Name, ID or external ID" />
        <FilterBar
          filters={filters}
          fields={[
            "api",
            { name: "plan", options: plans },
            { name: "disabled", label: "Standing", options: STANDINGS },
          ]}
        />
      </div>
      <DataTable label="Customers" columns={COLUMNS} list={list} href={({ id }) => pathOfId(id)} empty={empty} />
    </Page>
  );
}

function NewCustomer({ api: suggested }: { api?: string }) {
  const router = useRouter();
  const apis = useApis();
  const [chosen, choose] = useState<string>();
  const api = apis.find(({ name }) => name === (chosen ?? suggested)) ?? apis[0];
  const create = useOpsMutation("POST /customers", { success: "Customer created" });
  async function submit({ name = "", plan, external_id, email }: Record<string, string>) {
    const { id } = await create.mutateAsync({
      api: api?.name,
      name,
      plan,
      external_id: external_id?.trim() || null,
      email: email?.trim() || null,
    });
    router.push(pathOfId(id) ?? "");
  }
  return (
    <Confirm
      trigger={
        <Button variant="primary" icon={Plus}>
          New customer
        </Button>
      }
      title="New customer"
      action="Create customer"
      onSubmit={submit}
    >
      <Field label="Name">
        <Input name="name" required maxLength={255} />
      </Field>
      <Field label="Email" hint="Optional. Oncegate sends nothing to it.">
        <Input name="email" inputMode="email" maxLength={255} />
      </Field>
      <div className="grid grid-cols-2 gap-4">
        <Field label="API">
          <Select
            options={apis.map(({ name }) => name)}
            value={api?.name}
            onChange={({ target }) => choose(target.value)}
          />
        </Field>
        <Field label="Plan">
          <Select key={api?.name} name="plan" options={api?.plans ?? []} />
        </Field>
      </div>
      <Field
        label="External ID"
        hint={
          api?.own_credentials
            ? "What authenticate calls this customer."
            : "Optional. Your own ID, shown on statements."
        }
      >
        <Input name="external_id" required={api?.own_credentials} maxLength={255} />
      </Field>
    </Confirm>
  );
}

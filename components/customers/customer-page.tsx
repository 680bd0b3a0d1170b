"use client";

import { Pencil } from "lucide-react";
import Link from "next/link";
import { RoleGate, useApis, useOps, useOpsMutation } from "@/components/ops";
import {
  Button,
  ButtonLink,
  Callout,
  Card,
  Confirm,
  Field,
  humanize,
  IdLink,
  Input,
  KeyValues,
  Loaded,
  Money,
  Page,
  pagePath,
  Select,
  Split,
  Stat,
  Stats,
  Time,
} from "@/components/ui";
import { Endpoints } from "@/components/webhooks/endpoints";
import { Activity } from "./activity";
import { ApiKeys } from "./api-keys";
import { Concerns } from "./concerns";
import { RecentFailures } from "./failures";
import { Ledger } from "./ledger";
import { Leftovers, Pools, Quotas } from "./limits";
import { Standing } from "./standing";
import type { OfCustomer } from "./types";

const BACK = { href: pagePath("customers"), label: "Customers" };

export function CustomerPage({ id }: { id: string }) {
  const query = useOps("GET /customers/:id", { id });
  const customer = query.data;
  const actions = customer && (
    <>
      <ButtonLink href={pagePath("requests", { customer: id })}>View requests</ButtonLink>
      <RoleGate least="operator">
        <Edit customer={customer} />
        <Disable customer={customer} />
      </RoleGate>
    </>
  );
  return (
    <Page
      title={customer?.name ?? "Customer"}
      back={BACK}
      badges={customer && <Standing customer={customer} />}
      actions={actions}
    >
      <Loaded query={query}>
        {(customer) => (
          <>
            {customer.disabled && <Callout tone="warn">Every call by this customer is refused with a 401.</Callout>}
            <Concerns customer={customer} />
            <Balance customer={customer} />
            <Activity customer={customer} />
            <Split
              aside={
                <>
                  <Details customer={customer} />
                  <Pools customer={customer} />
                  <Quotas customer={customer} />
                  <Leftovers customer={customer} />
                </>
              }
            >
              <RecentFailures customer={customer} />
              <ApiKeys customer={customer} />
              <Endpoints customerId={customer.id} />
              <Ledger customer={customer} />
            </Split>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Balance({ customer: { id, api, balance, reserved, billing } }: OfCustomer) {
  const month = useOps("GET /statements", { api, customer: id }).data?.data[0];
  const spent = billing === "prepaid" && balance <= reserved && !!month?.charged;
  return (
    <Stats>
      <Stat
        label="Balance"
        tone={spent ? "bad" : undefined}
        value={<Money amount={balance} api={api} />}
        hint={
          billing === "postpaid" ? "Postpaid: it may go below zero" : spent ? "Priced calls are refused" : "Prepaid"
        }
      />
      <Stat
        label="Reserved"
        value={<Money amount={reserved} api={api} />}
        hint="By running calls, held keys and jobs"
      />
      <Stat
        label="Charged this month"
        value={<Money amount={month?.charged} api={api} />}
        hint={
          month?.refunded ? (
            <>
              <Money amount={month.refunded} api={api} /> refunded
            </>
          ) : (
            "Nothing refunded"
          )
        }
        href={pagePath("billing", { api, q: id, open: id })}
      />
    </Stats>
  );
}

const RELATED = {
  "idempotency-keys": "Idempotency keys",
  jobs: "Jobs",
  webhooks: "Webhooks",
  "rate-limits": "Rate limits",
};

function Details({ customer: { id, api, plan, billing, external_id, created_at } }: OfCustomer) {
  const links = [
    ...Object.entries(RELATED).map(([page, label]) => ({ label, href: pagePath(page, { customer: id }) })),
    { label: "Audit log", href: pagePath("audit", { customer: id }) },
  ];
  return (
    <Card title="Details">
      <KeyValues
        items={{
          ID: <IdLink id={id} full />,
          "External ID": external_id && <code>{external_id}</code>,
          API: api,
          Plan: `${plan} · ${humanize(billing)}`,
          Created: <Time at={created_at} />,
        }}
      />
      <nav aria-label="This customer elsewhere" className="flex flex-wrap gap-x-3 gap-y-1 border-t pt-3">
        {links.map(({ label, href }) => (
          <Link key={label} href={href} prefetch={false} className="link">
            {label}
          </Link>
        ))}
      </nav>
    </Card>
  );
}

function Edit({ customer }: OfCustomer) {
  const plans = useApis().find(({ name }) => name === customer.api)?.plans ?? [];
  const update = useOpsMutation("PATCH /customers/:id", { success: "Customer saved" });
  return (
    <Confirm
      trigger={<Button icon={Pencil}>Edit</Button>}
      title="Change name or plan"
      action="Save"
      edit
      onSubmit={(touched) => update.mutateAsync({ id: customer.id, ...touched })}
    >
      <Field label="Name">
        <Input name="name" defaultValue={customer.name} required maxLength={255} />
      </Field>
      <Field label="Plan" hint="Its limits apply within a second. The balance and the customer's own limits stay.">
        <Select name="plan" options={plans} defaultValue={customer.plan} />
      </Field>
    </Confirm>
  );
}

function Disable({ customer: { id, name, disabled } }: OfCustomer) {
  const update = useOpsMutation("PATCH /customers/:id", {
    success: ({ disabled }) => `Customer ${disabled ? "disabled" : "enabled"}`,
  });
  if (disabled) {
    return (
      <Button busy={update.isPending} onClick={() => update.mutate({ id, disabled: false })}>
        Enable
      </Button>
    );
  }
  return (
    <Confirm
      trigger={<Button variant="danger">Disable</Button>}
      title={`Disable ${name}?`}
      description="Within a second, every call of theirs gets a 401. Their balance and API keys are kept, and you can enable them again."
      action="Disable customer"
      danger
      onSubmit={() => update.mutateAsync({ id, disabled: true })}
    />
  );
}

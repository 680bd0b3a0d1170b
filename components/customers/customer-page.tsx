"use client";

import { UsageOfMonth } from "@/components/billing/usage-of-month";
import { ReadOnly, RoleGate, useOps, useOpsMutation } from "@/components/ops";
import { Button, ButtonLink, Callout, Confirm, Loaded, Page, pagePath, Split, Time } from "@/components/ui";
import { Endpoints } from "@/components/webhooks/endpoints";
import { Activity } from "./activity";
import { ApiKeys } from "./api-keys";
import { Concerns } from "./concerns";
import { Balance, Credit } from "./credit";
import { Details, Edit } from "./details";
import { Erase } from "./erase";
import { RecentFailures } from "./failures";
import { Ledger } from "./ledger";
import { Leftovers, Pools, Quotas } from "./limits";
import { PortalLink } from "./portal-link";
import { Standing } from "./standing";
import type { OfCustomer } from "./types";

const BACK = { href: pagePath("customers"), label: "Customers" };

export function CustomerPage({ id }: { id: string }) {
  const query = useOps("GET /customers/:id", { id });
  const customer = query.data;
  const earlierMonths = (
    <ButtonLink size="sm" href={pagePath("billing", { api: customer?.api, q: id })}>
      Other months
    </ButtonLink>
  );
  const actions = customer && (
    <>
      <ButtonLink href={pagePath("requests", { customer: id })}>View requests</ButtonLink>
      <RoleGate least="operator">
        <PortalLink customer={customer} />
        <Edit customer={customer} />
        <Disable customer={customer} />
      </RoleGate>
      {customer.disabled && <Erase customer={customer} />}
    </>
  );
  return (
    <ReadOnly value={!!customer?.erased_at}>
      <Page
        title={customer?.name ?? "Customer"}
        back={BACK}
        badges={customer && <Standing customer={customer} />}
        actions={actions}
      >
        <Loaded query={query}>
          {(customer) => (
            <>
              {customer.erased_at ? (
                <Callout tone="neutral">
                  This customer was erased: <Time at={customer.erased_at} />. Only its IDs and amounts are kept.
                </Callout>
              ) : (
                customer.disabled && <Callout tone="warn">Every call by this customer is refused with a 401.</Callout>
              )}
              <Concerns customer={customer} />
              <Balance customer={customer} />
              <Activity customer={customer} />
              <UsageOfMonth api={customer.api} customer={id} actions={earlierMonths} />
              <Split
                aside={
                  <>
                    <Details customer={customer} />
                    <Credit customer={customer} />
                    <Pools customer={customer} />
                    <Leftovers customer={customer} />
                  </>
                }
              >
                <RecentFailures customer={customer} />
                <ApiKeys customer={customer} />
                <Endpoints customerId={customer.id} />
                <Quotas customer={customer} />
              </Split>
              <Ledger customer={customer} />
            </>
          )}
        </Loaded>
      </Page>
    </ReadOnly>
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

"use client";

import { Pencil, Undo2 } from "lucide-react";
import { AmountField, useAmountReader } from "@/components/billing/amount-field";
import { ExpiringList, SpendMeter } from "@/components/billing/credit-summary";
import { RoleGate, useOps, useOpsMutation } from "@/components/ops";
import { Badge, Card, Confirm, IconButton, Money, pagePath, Stat, Stats, useMoney } from "@/components/ui";
import type { Customer, OfCustomer } from "./types";

function balanceHint({ billing, balance, reserved, spent }: Customer) {
  if (billing === "postpaid") return { hint: "Postpaid: it may go below zero" };
  // A customer who has never been charged may be on an API with no prices.
  const isUsedUp = balance < 0 || (balance <= reserved && spent > 0);
  return isUsedUp ? { hint: "Priced calls are refused", tone: "bad" as const } : { hint: "Prepaid" };
}

export function Balance({ customer }: OfCustomer) {
  const { id, api, balance, reserved, spent, spend_limit: limit, billing } = customer;
  const month = useOps("GET /statements", { api, customer: id }).data?.data[0];
  const money = useMoney();
  const isAtLimit = limit !== null && spent + reserved >= limit;
  const spendHints = [
    limit !== null && `${isAtLimit ? "At its" : "Of a"} limit of ${money(limit, api)}`,
    !!month?.refunded && `${money(month.refunded, api)} refunded`,
  ];
  const statement = pagePath("billing", { api, q: id, open: id });
  return (
    <Stats>
      <Stat label="Balance" value={<Money amount={balance} api={api} />} {...balanceHint(customer)} />
      <Stat
        label="Reserved"
        value={<Money amount={reserved} api={api} />}
        hint="By running calls, held keys and jobs"
      />
      <Stat
        label="Charged this month"
        tone={isAtLimit ? "bad" : undefined}
        value={<Money amount={spent} api={api} />}
        hint={spendHints.filter(Boolean).join(" · ") || "Nothing refunded"}
        href={statement}
      />
      {(billing === "postpaid" || !!month?.amount_due) && (
        <Stat
          label="Due for this month"
          value={<Money amount={month?.amount_due} api={api} />}
          hint="So far: what no credit has paid"
          href={statement}
        />
      )}
    </Stats>
  );
}

export function Credit({ customer }: OfCustomer) {
  const { api, allowance, low_balance, expiring } = customer;
  const line = (label: string, amount: number, suffix = "") => (
    <p className="flex justify-between gap-2">
      <span className="font-medium">{label}</span>
      <span>
        <Money amount={amount} api={api} />
        {suffix}
      </span>
    </p>
  );
  return (
    <Card title="Credit">
      <div className="grid grid-cols-1 gap-1">
        <SpendLimit customer={customer} />
        <SpendMeter credit={customer} />
      </div>
      {allowance > 0 && line("Allowance", allowance, " a month")}
      {low_balance !== null && line("Warns below", low_balance)}
      <div className="grid grid-cols-1 gap-1.5 border-t pt-3">
        {expiring.length > 0 && <h3 className="font-medium">Expires</h3>}
        <ExpiringList credit={customer} />
      </div>
    </Card>
  );
}

function SpendLimit({ customer: { id, api, plan, spend_limit: limit, overrides } }: OfCustomer) {
  const read = useAmountReader(api, { least: 0 });
  const update = useOpsMutation("PATCH /customers/:id", { success: "The spend limit is saved" });
  const own = overrides.spend_limit !== undefined;
  return (
    <div className="flex min-h-6 items-center gap-2">
      <span className="whitespace-nowrap font-medium">Spend limit</span>
      {own && <Badge tone="warn">Own</Badge>}
      <span className="ml-auto">{limit === null ? "None" : <Money amount={limit} api={api} />}</span>
      <RoleGate least="operator">
        <span className="-my-1 -mr-1.5 flex">
          {own && (
            <IconButton
              size="sm"
              label="Go back to the plan's spend limit"
              icon={Undo2}
              onClick={() => update.mutate({ id, spend_limit: null })}
            />
          )}
          <Confirm
            trigger={<IconButton size="sm" label="Change the spend limit" icon={Pencil} />}
            title="The spend limit"
            description={`A limit set here is this customer's own, and wins over the ${plan} plan's.`}
            action="Save"
            onSubmit={({ spend_limit }) => update.mutateAsync({ id, spend_limit: read(spend_limit) })}
          >
            <AmountField
              api={api}
              name="spend_limit"
              label="Limit"
              initial={limit}
              hint="The most that a UTC month's charges may come to, those that an allowance pays included."
            />
          </Confirm>
        </span>
      </RoleGate>
    </div>
  );
}

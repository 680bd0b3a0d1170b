"use client";

import { Pencil, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { type OpsInput, RoleGate, useOpsMutation } from "@/components/ops";
import { CountInput, describePool, PoolFields, readCounts } from "@/components/plans/limit-fields";
import { Badge, Button, Card, Confirm, Field, formatCount, IconButton, Meter } from "@/components/ui";
import type { OfCustomer } from "./types";

type Patch = OpsInput<"PATCH /customers/:id">;

export function Pools({ customer }: OfCustomer) {
  const pools = Object.entries(customer.pools);
  return (
    <Card title="Rate limits">
      {pools.length === 0 && <p className="text-muted">The {customer.plan} plan has no rate limit.</p>}
      {pools.map(([name, pool]) => (
        <Limit
          key={name}
          {...{ customer, name }}
          kind="pool"
          value={describePool(pool)}
          toPatch={(values) => ({ pools: { [name]: readCounts(values) } })}
        >
          <PoolFields pool={pool} />
        </Limit>
      ))}
      {customer.concurrency !== null && <p className="text-muted">At most {customer.concurrency} running at once.</p>}
    </Card>
  );
}

/** Own limits that an earlier plan left behind. They would apply again on a plan that has their pool or quota. */
export function Leftovers({ customer }: OfCustomer) {
  const update = useOpsMutation("PATCH /customers/:id", { success: "Own limit removed" });
  const left = (["pool", "quota"] as const).flatMap((kind) =>
    Object.keys(customer.overrides[`${kind}s`])
      .filter((name) => !Object.hasOwn(customer[`${kind}s`], name))
      .map((name) => ({ kind, name })),
  );
  if (left.length === 0) return null;
  return (
    <Card title="Own limits not in use" description={`The ${customer.plan} plan has no such pool or quota.`}>
      {left.map(({ kind, name }) => (
        <div key={`${kind} ${name}`} className="flex items-center justify-between gap-2">
          <span className="truncate">
            The {name} {kind}
          </span>
          <RoleGate least="operator">
            <Button size="sm" onClick={() => update.mutate({ id: customer.id, [`${kind}s`]: { [name]: null } })}>
              Remove
            </Button>
          </RoleGate>
        </div>
      ))}
    </Card>
  );
}

export function Quotas({ customer }: OfCustomer) {
  const quotas = Object.entries(customer.quotas);
  if (quotas.length === 0) return null;
  return (
    <Card title="Quotas">
      {quotas.map(([name, quota]) => (
        <div key={name} className="grid grid-cols-1 gap-0.5">
          <Limit
            {...{ customer, name }}
            kind="quota"
            value={`${formatCount(quota.active)} of ${formatCount(quota.limit)}${quota.per ? " a month" : ""}`}
            toPatch={(values) => ({ quotas: { [name]: readCounts(values) } })}
          >
            <div className="grid gap-4 sm:grid-cols-3">
              <Field label="Limit">
                <CountInput name="limit" defaultValue={quota.limit} />
              </Field>
              <Field label="In use" hint="Change it only to correct the count.">
                <CountInput name="active" defaultValue={quota.active} />
              </Field>
              <Field label="This month's peak" hint="Lower it if a wrong count raised it.">
                <CountInput name="peak" defaultValue={quota.peak} />
              </Field>
            </div>
          </Limit>
          <Meter label={`${name} in use`} value={quota.active} max={quota.limit} text={null} />
          <p className="mt-1 text-muted text-xs">
            This month's peak: {formatCount(quota.peak)}
            {quota.reserved > 0 && ` · ${formatCount(quota.reserved)} reserved`}
          </p>
        </div>
      ))}
    </Card>
  );
}

interface LimitProps extends OfCustomer {
  kind: "pool" | "quota";
  name: string;
  value: string;
  toPatch(values: Record<string, string>): Patch;
  /** The fields that change it. */
  children: ReactNode;
}

function Limit({ customer: { id, plan, overrides }, kind, name, value, toPatch, children }: LimitProps) {
  const update = useOpsMutation("PATCH /customers/:id", { success: `The ${name} ${kind} is saved` });
  const own = Object.hasOwn(overrides[`${kind}s`], name);
  return (
    <div className="flex min-h-6 items-center gap-2">
      <span className="min-w-0 truncate font-medium">{name}</span>
      {own && <Badge tone="warn">Own</Badge>}
      <span className="ml-auto whitespace-nowrap tabular-nums">{value}</span>
      <RoleGate least="operator">
        <span className="-my-1 -mr-1.5 flex">
          {own && (
            <IconButton
              size="sm"
              label={`Go back to the plan's ${name} ${kind}`}
              icon={Undo2}
              onClick={() => update.mutate({ id, [`${kind}s`]: { [name]: null } })}
            />
          )}
          <Confirm
            trigger={<IconButton size="sm" label={`Change the ${name} ${kind}`} icon={Pencil} />}
            title={`The ${name} ${kind}`}
            description={`A limit set here is this customer's own, and wins over the ${plan} plan's.`}
            action="Save"
            edit={{ otherwise: "limit" }}
            onSubmit={(values) => update.mutateAsync({ id, ...toPatch(values) })}
          >
            {children}
          </Confirm>
        </span>
      </RoleGate>
    </div>
  );
}

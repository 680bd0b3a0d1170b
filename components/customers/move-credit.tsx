"use client";

import { Plus } from "lucide-react";
import { AmountField, useAmountReader } from "@/components/billing/amount-field";
import { callOps, type OpsItem, useOpsMutation } from "@/components/ops";
import { Button, Callout, Confirm, Field, formatTime, Input, useMoney } from "@/components/ui";
import type { OfCustomer } from "./types";

const Note = ({ required }: { required?: boolean }) => (
  <Field label="Note" hint="Kept in the ledger. The customer does not see it.">
    <Input name="note" maxLength={1000} required={required} />
  </Field>
);

const Reference = ({ example }: { example: string }) => (
  <Field label="Reference" hint={`Optional: ${example}. Each reference counts only once.`}>
    <Input name="reference" maxLength={255} />
  </Field>
);

/** The API answers a reference that it knows with its first entry, which a form would show as a second success. */
async function readReference(id: string, typed: string | undefined, sign: 1 | -1): Promise<string | null> {
  const reference = typed?.trim();
  if (!reference) return null;
  const { data } = await callOps("GET /customers/:id/ledger", { id, reference, kind: "grant" });
  const first = data.find(({ amount }) => Math.sign(amount) === sign);
  if (first) throw new Error(`${reference} was entered at ${formatTime(first.created_at)}, so nothing was changed.`);
  return reference;
}

export function GrantCredit({ customer: { id, api, balance, reserved } }: OfCustomer) {
  const money = useMoney();
  const read = useAmountReader(api);
  const grant = useOpsMutation("POST /customers/:id/credits", {
    success: ({ amount }) => `Granted ${money(amount, api)}`,
  });
  const submit = async ({ amount, note, reference, expires_at }: Record<string, string>) =>
    grant.mutateAsync({
      id,
      amount: read(amount),
      note,
      reference: await readReference(id, reference, 1),
      expires_at: expires_at || null,
    });
  return (
    <Confirm
      trigger={
        <Button size="sm" icon={Plus}>
          Grant credit
        </Button>
      }
      title="Grant credit"
      description={`Available now: ${money(balance - reserved, api)}.`}
      action="Grant credit"
      onSubmit={submit}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <AmountField api={api} />
        <Field label="Expires on" hint="Optional, at 00:00 UTC. Credit that expires pays no debt.">
          <Input name="expires_at" type="date" />
        </Field>
      </div>
      <Reference example="a payment's ID or an invoice's number" />
      <Note />
    </Confirm>
  );
}

export function TakeBackCredit({ customer: { id, api, balance, reserved } }: OfCustomer) {
  const money = useMoney();
  const read = useAmountReader(api);
  const debit = useOpsMutation("POST /customers/:id/debits", {
    success: ({ amount }) => `Took back ${money(-amount, api)}`,
  });
  return (
    <Confirm
      trigger={<Button size="sm">Take back credit</Button>}
      title="Take back credit"
      description={`Available now: ${money(balance - reserved, api)}. What expires soonest goes first. To undo one grant, reverse it in the ledger.`}
      action="Take back credit"
      danger
      onSubmit={async ({ amount, note, reference }) =>
        debit.mutateAsync({ id, amount: read(amount), note, reference: await readReference(id, reference, -1) })
      }
    >
      <AmountField api={api} />
      <Reference example="the ID of a payment's refund" />
      <Note />
    </Confirm>
  );
}

export function ReverseGrant({ customer, grant }: OfCustomer & { grant: OpsItem<"GET /customers/:id/ledger"> }) {
  const { api, balance, billing } = customer;
  const money = useMoney();
  const reverse = useOpsMutation("POST /ledger/:id/reverse", {
    success: ({ amount }) => `Reversed ${money(Math.abs(amount), api)}`,
  });
  const less = grant.expires_at ? ", less what of it has expired" : "";
  return (
    <Confirm
      trigger={<Button size="sm">Reverse</Button>}
      title={`Reverse this grant of ${money(grant.amount, api)}?`}
      description={`For a mistake or a chargeback. All of it is taken back${less}, even if it has been spent. That cannot be undone.`}
      action="Reverse grant"
      danger
      onSubmit={({ note }) => reverse.mutateAsync({ id: grant.id, note })}
    >
      {billing === "prepaid" && grant.amount > balance && (
        <Callout tone="warn">
          The balance is {money(balance, api)}, so this can take it below zero. Priced calls are then refused.
        </Callout>
      )}
      <Note required />
    </Confirm>
  );
}

"use client";

import { type ReactNode, useState } from "react";
import { AmountField, useAmountReader } from "@/components/billing/amount-field";
import { useCan, useOpsMutation } from "@/components/ops";
import { Button, Callout, Dialog, Field, Form, Input, useMoney } from "@/components/ui";

interface RefundProps {
  operationId: string;
  /** What is left of the charge. */
  amount: number;
  api: string | null;
  /** What the note starts as. */
  note?: string;
  /** What the operator should know before refunding. */
  warning?: ReactNode;
}

export function Refund(props: RefundProps) {
  if (!useCan("support") || props.amount <= 0) return null;
  return (
    <Dialog
      trigger={<Button size="sm">Refund</Button>}
      title="Refund this charge?"
      description="It goes to the customer's balance, as credit that does not expire. A refund cannot be undone."
    >
      {(close) => <RefundForm {...props} close={close} />}
    </Dialog>
  );
}

function RefundForm({ operationId, amount: left, api, note, warning, close }: RefundProps & { close(): void }) {
  const money = useMoney();
  const read = useAmountReader(api);
  const refund = useOpsMutation("POST /operations/:id/refund", {
    success: ({ amount }) => `Refunded ${money(amount, api)}`,
  });
  // The button names the amount that was typed, also if someone else refunds part of the charge meanwhile.
  const [action, setAction] = useState(`Refund ${money(left, api)}`);
  function nameAction(typed: string) {
    try {
      setAction(`Refund ${money(read(typed), api)}`);
    } catch {
      setAction("Refund");
    }
  }
  async function submit({ amount, note }: Record<string, string>) {
    await refund.mutateAsync({ id: operationId, amount: read(amount), note });
    close();
  }
  const [initial] = useState(left);
  return (
    <Form action={action} onSubmit={submit} onCancel={close}>
      {warning && <Callout tone="warn">{warning}</Callout>}
      <AmountField
        {...{ api, initial }}
        hint={`Up to ${money(left, api)}.`}
        onChange={({ target }) => nameAction(target.value)}
      />
      <Field label="Note" hint="Kept in the ledger.">
        <Input name="note" defaultValue={note} maxLength={1000} />
      </Field>
    </Form>
  );
}

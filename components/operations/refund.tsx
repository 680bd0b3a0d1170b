"use client";

import { useCan, useOpsMutation } from "@/components/ops";
import { Button, Confirm, Field, Input, useMoney } from "@/components/ui";

interface RefundProps {
  operationId: string;
  amount: number;
  api: string | null;
  /** What the note starts as. */
  note?: string;
}

export function Refund({ operationId, amount, api, note }: RefundProps) {
  const money = useMoney()(amount, api);
  const refund = useOpsMutation("POST /operations/:id/refund", { success: `Refunded ${money}` });
  if (!useCan("support")) return null;
  return (
    <Confirm
      trigger={<Button size="sm">Refund</Button>}
      title={`Refund ${money}?`}
      description="It goes back to the customer's balance. A charge can be refunded once, and that cannot be undone."
      action={`Refund ${money}`}
      onSubmit={({ note }) => refund.mutateAsync({ id: operationId, note })}
    >
      <Field label="Note" hint="Kept in the ledger.">
        <Input name="note" defaultValue={note} maxLength={1000} />
      </Field>
    </Confirm>
  );
}

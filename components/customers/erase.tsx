"use client";

import { type OpsItem, RoleGate, useOpsMutation } from "@/components/ops";
import { Button, Confirm, Field, Input } from "@/components/ui";

export function Erase({ customer: { id, name } }: { customer: OpsItem<"GET /customers"> }) {
  const erase = useOpsMutation("POST /customers/:id/erase", {
    success: ({ finished }) => (finished ? "Customer erased" : "Erasing: the rest follows in the background"),
  });
  return (
    <RoleGate least="admin">
      <Confirm
        trigger={<Button variant="danger">Erase</Button>}
        title={`Erase ${name} for good?`}
        description="Its name, details, API keys, webhooks, records, jobs and all that it sent are removed. IDs and amounts stay, so that the books add up. Settle its balance first: nothing about it can be changed afterwards."
        action="Erase for good"
        danger
        onSubmit={() => erase.mutateAsync({ id })}
      >
        <Field label="Type erase to confirm">
          <Input
            name="confirmation"
            required
            pattern="\s*[Ee][Rr][Aa][Ss][Ee]\s*"
            title="Type erase"
            autoComplete="off"
          />
        </Field>
      </Confirm>
    </RoleGate>
  );
}

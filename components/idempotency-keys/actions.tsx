"use client";

import { Eraser } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { useOpsMutation } from "@/components/ops";
import {
  Button,
  Callout,
  Checkbox,
  Confirm,
  Field,
  Input,
  pagePath,
  Textarea,
  useMoney,
  withLastFilters,
} from "@/components/ui";
import type { Key } from "./cells";

const isSuccess = (status: number) => status >= 200 && status < 300;

/** `onPurging` lets the page stop asking for a key that is about to be gone. */
export function Purge({ operation, onPurging }: { operation: Key; onPurging(purging: boolean): void }) {
  const router = useRouter();
  const purge = useOpsMutation("DELETE /idempotency-keys/:id", { success: "Purged 1 key" });
  async function submit() {
    onPurging(true);
    try {
      await purge.mutateAsync({ id: operation.id });
    } catch (error) {
      onPurging(false);
      throw error;
    }
    router.replace(withLastFilters(pagePath("idempotency-keys")));
  }
  return (
    <Confirm
      trigger={
        <Button variant="danger" icon={Eraser}>
          Purge
        </Button>
      }
      title="Purge this key?"
      description="Its stored request and answer are deleted. The ledger and the request log keep their rows."
      action="Purge 1 key"
      danger
      onSubmit={submit}
    >
      <Callout tone="warn">
        A retry with this key will run again, and be charged again.
        {operation.once && " Its once value is freed too, so the route can succeed a second time."}
      </Callout>
    </Confirm>
  );
}

/** It goes as text, since parsing would round a long number. */
function checkedJson(text: string): string | undefined {
  if (text.trim() === "") return undefined;
  try {
    JSON.parse(text);
    return text;
  } catch (error) {
    throw new Error(`The body is not JSON. ${(error as Error).message}`);
  }
}

export function Resolve({ operation }: { operation: Key }) {
  const { id } = operation;
  const resolve = useOpsMutation("POST /idempotency-keys/:id/resolve", { success: "Key resolved" });
  const submit = ({ state, status, body = "", charge }: Record<string, string>) =>
    resolve.mutateAsync(
      state === "completed"
        ? { id, state, status: Number(status), raw_body: checkedJson(body), charge: charge !== undefined }
        : { id, state: "retryable" },
    );
  return (
    <Confirm
      trigger={<Button variant="primary">Resolve</Button>}
      title="How did this call end?"
      description={
        <>
          Look in your backend for the operation ID, <code>{id}</code>. An upstream got it as its Idempotency-Key.
        </>
      }
      action="Resolve key"
      onSubmit={submit}
    >
      <Endings operation={operation} />
    </Confirm>
  );
}

function Endings({ operation: { reserved, api } }: { operation: Key }) {
  const [state, setState] = useState<string>();
  const [status, setStatus] = useState("200");
  const [charge, setCharge] = useState<boolean>();
  const price = useMoney()(reserved ?? 0, api);
  const choice = (value: string) => ({
    type: "radio",
    name: "state",
    value,
    required: true,
    onChange: () => setState(value),
  });
  return (
    <>
      <div role="radiogroup" aria-label="Ending" className="grid gap-1">
        <Checkbox
          {...choice("retryable")}
          label="It did not run"
          hint="Nothing is charged now, and a retry runs the work."
        />
        <Checkbox {...choice("completed")} label="It ran" hint="A retry gets the answer that you give here." />
      </div>
      {state === "completed" && (
        <>
          <Field label="Status">
            <Input
              name="status"
              type="number"
              min={200}
              max={599}
              value={status}
              onChange={({ target }) => setStatus(target.value)}
              required
              className="max-w-28"
            />
          </Field>
          <Field label="Body" hint="JSON, or nothing.">
            <Textarea name="body" className="font-mono" placeholder='{ "id": "…" }' />
          </Field>
          <Checkbox
            name="charge"
            checked={charge ?? isSuccess(Number(status))}
            onChange={({ target }) => setCharge(target.checked)}
            label={`Charge ${price}`}
            hint="And count any quota that it reserved. Usually only a success is charged."
          />
        </>
      )}
    </>
  );
}

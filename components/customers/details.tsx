"use client";

import { Pencil } from "lucide-react";
import Link from "next/link";
import { type OpsInput, useApis, useOpsMutation } from "@/components/ops";
import {
  Button,
  Card,
  Confirm,
  Field,
  humanize,
  IdLink,
  Input,
  KeyValues,
  pagePath,
  Select,
  Textarea,
  Time,
} from "@/components/ui";
import type { OfCustomer } from "./types";

const RELATED = {
  "idempotency-keys": "Idempotency keys",
  jobs: "Jobs",
  webhooks: "Webhooks",
  "rate-limits": "Rate limits",
  audit: "Audit log",
};

export function Details({
  customer: { id, api, plan, billing, external_id, email, metadata, created_at },
}: OfCustomer) {
  const members = Object.entries(metadata).map(([name, value]) => [
    name,
    <code key={name}>{typeof value === "string" ? value : JSON.stringify(value)}</code>,
  ]);
  return (
    <Card title="Details">
      <KeyValues
        items={{
          ID: <IdLink id={id} full />,
          "External ID": external_id && <code>{external_id}</code>,
          Email: email,
          API: api,
          Plan: `${plan} · ${humanize(billing)}`,
          Created: <Time at={created_at} />,
        }}
      />
      {members.length > 0 && (
        <section aria-label="Metadata" className="border-t pt-3">
          <KeyValues items={Object.fromEntries(members)} />
        </section>
      )}
      <nav aria-label="This customer elsewhere" className="flex flex-wrap gap-x-3 gap-y-1 border-t pt-3">
        {Object.entries(RELATED).map(([page, label]) => (
          <Link key={page} href={pagePath(page, { customer: id })} prefetch={false} className="link">
            {label}
          </Link>
        ))}
      </nav>
    </Card>
  );
}

type Patch = OpsInput<"PATCH /customers/:id">;

function readMetadata(typed: string): Patch["metadata"] {
  try {
    return typed.trim() === "" ? null : JSON.parse(typed);
  } catch (error) {
    throw new Error(`Metadata: This is not JSON. ${(error as Error).message}`);
  }
}

/** A field that was emptied is removed. */
const toPatch = ({ external_id, email, metadata, ...others }: Record<string, string>): Patch => ({
  ...others,
  ...(external_id !== undefined && { external_id: external_id.trim() || null }),
  ...(email !== undefined && { email: email.trim() || null }),
  ...(metadata !== undefined && { metadata: readMetadata(metadata) }),
});

export function Edit({ customer: { id, api: apiName, name, plan, external_id, email, metadata } }: OfCustomer) {
  const api = useApis().find(({ name }) => name === apiName);
  const update = useOpsMutation("PATCH /customers/:id", { success: "Customer saved" });
  const externalIdHint =
    api?.own_credentials && "What authenticate calls this customer. Calls under the old ID are refused.";
  return (
    <Confirm
      trigger={<Button icon={Pencil}>Edit</Button>}
      title="Change details or plan"
      action="Save"
      edit
      onSubmit={(touched) => update.mutateAsync({ id, ...toPatch(touched) })}
    >
      <Field label="Name">
        <Input name="name" defaultValue={name} required maxLength={255} />
      </Field>
      <Field
        label="Plan"
        hint="Its limits apply within a second, and a larger allowance is topped up. The balance and the customer's own limits stay."
      >
        <Select name="plan" options={api?.plans ?? []} defaultValue={plan} />
      </Field>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Email">
          <Input name="email" inputMode="email" defaultValue={email ?? ""} maxLength={255} />
        </Field>
        <Field label="External ID" hint={externalIdHint || undefined}>
          <Input name="external_id" defaultValue={external_id ?? ""} maxLength={255} />
        </Field>
      </div>
      <Field label="Metadata" hint="A JSON object, for your own use. The customer does not see it.">
        <Textarea
          name="metadata"
          className="font-mono"
          defaultValue={Object.keys(metadata).length > 0 ? JSON.stringify(metadata, null, 2) : ""}
        />
      </Field>
    </Confirm>
  );
}

"use client";

import { KeyRound, Plus } from "lucide-react";
import { type OpsItem, useOpsList, useOpsMutation } from "@/components/ops";
import {
  Badge,
  Button,
  Card,
  type Column,
  Confirm,
  DataTable,
  Dialog,
  Empty,
  Field,
  humanize,
  Input,
  SecretForm,
  Select,
  Time,
} from "@/components/ui";
import { DAY, iso } from "@/lib/base/util/time";
import { RoleField, readRole } from "./fields";

type Token = OpsItem<"GET /tokens">;

const LIFETIMES = [
  { value: "", label: "Never" },
  ...["7", "30", "90", "365"].map((value) => ({ value, label: `In ${value} days` })),
];

function expiry({ expires_at }: Token) {
  if (!expires_at) return <span className="text-muted">Never</span>;
  return Date.parse(expires_at) > Date.now() ? <Time at={expires_at} /> : <Badge tone="bad">Expired</Badge>;
}

const COLUMNS: Column<Token>[] = [
  { header: "Name", grow: true, cell: ({ name }) => name },
  { header: "Role", cell: ({ role }) => humanize(role) },
  { header: "Secret", cell: ({ hint }) => <code>••••{hint}</code> },
  { header: "Expires", cell: expiry },
  { header: "Created", hideBelow: "md", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "", align: "right", cell: (token) => <Revoke {...token} /> },
];

export function Tokens() {
  const { mutateAsync } = useOpsMutation("POST /tokens");
  const create = ({ name = "", days, ...values }: Record<string, string>) =>
    mutateAsync({ name, role: readRole(values), expires_at: days ? iso(Date.now() + Number(days) * DAY) : null });
  const add = (
    <Dialog
      trigger={
        <Button size="sm" icon={Plus}>
          New token
        </Button>
      }
      title="New token"
    >
      {(close) => (
        <SecretForm label="token" action="Create token" create={create} close={close}>
          <Field label="Name" hint="What the audit log calls it.">
            <Input name="name" required maxLength={255} />
          </Field>
          <RoleField />
          <Field label="Expires">
            <Select name="days" options={LIFETIMES} />
          </Field>
        </SecretForm>
      )}
    </Dialog>
  );
  return (
    <Card title="Tokens" description="For scripts and services that call the ops API." actions={add} flush>
      <DataTable
        label="Tokens"
        columns={COLUMNS}
        list={useOpsList("GET /tokens")}
        empty={
          <Empty icon={KeyRound} title="No tokens yet">
            Make one for each service: your sign-up flow, say, or Prometheus.
          </Empty>
        }
      />
    </Card>
  );
}

function Revoke({ id, name }: Token) {
  const revoke = useOpsMutation("DELETE /tokens/:id", { success: "Token revoked" });
  return (
    <Confirm
      trigger={<Button size="sm">Revoke</Button>}
      title={`Revoke ${name}?`}
      description="Whatever uses it gets a 401 from its next call on. This cannot be undone."
      action="Revoke token"
      danger
      onSubmit={() => revoke.mutateAsync({ id })}
    />
  );
}

"use client";

import { KeyRound, Plus } from "lucide-react";
import { type OpsItem, RoleGate, useApis, useOpsList, useOpsMutation } from "@/components/ops";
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
  IdLink,
  Input,
  SecretForm,
  Time,
} from "@/components/ui";
import type { OfCustomer } from "./types";

type ApiKey = OpsItem<"GET /customers/:id/api-keys">;

const COLUMNS: Column<ApiKey>[] = [
  { header: "Secret", cell: ({ hint }) => <code>••••{hint}</code> },
  { header: "ID", cell: ({ id }) => <IdLink id={id} /> },
  { header: "Created", hideBelow: "md", cell: ({ created_at }) => <Time at={created_at} /> },
  {
    header: "Last used",
    cell: ({ last_used_at }) => (last_used_at ? <Time at={last_used_at} /> : <span className="text-muted">Never</span>),
  },
  {
    header: "",
    align: "right",
    cell: (apiKey) => (apiKey.revoked_at ? <Badge>Revoked</Badge> : <Revoke {...apiKey} />),
  },
];

export function ApiKeys({ customer: { id, api } }: OfCustomer) {
  const list = useOpsList("GET /customers/:id/api-keys", { id, limit: 10 });
  const ownCredentials = useApis().find(({ name }) => name === api)?.own_credentials;
  const empty = ownCredentials ? (
    <Empty icon={KeyRound} title="This API has its own credentials">
      Its <code>authenticate</code> says who is calling, so it takes none of Oncegate's API keys.
    </Empty>
  ) : (
    <Empty icon={KeyRound} title="No API keys yet">
      This customer needs one to call the API.
    </Empty>
  );
  return (
    <Card title="API keys" flush actions={!ownCredentials && <NewApiKey id={id} />}>
      <DataTable label="API keys" columns={COLUMNS} list={list} empty={empty} />
    </Card>
  );
}

function NewApiKey({ id }: { id: string }) {
  const create = useOpsMutation("POST /customers/:id/api-keys");
  const trigger = (
    <Button size="sm" icon={Plus}>
      New API key
    </Button>
  );
  return (
    <RoleGate least="operator">
      <Dialog trigger={trigger} title="New API key">
        {(close) => (
          <SecretForm
            label="API key"
            action="Create API key"
            close={close}
            create={({ secret }) => create.mutateAsync({ id, secret: secret?.trim() || undefined })}
          >
            <Field
              label="Existing secret"
              hint="Optional: import one that the customer has. Left empty, a new one is made."
            >
              <Input name="secret" maxLength={255} />
            </Field>
          </SecretForm>
        )}
      </Dialog>
    </RoleGate>
  );
}

function Revoke({ id, hint }: ApiKey) {
  const revoke = useOpsMutation("DELETE /api-keys/:id", { success: "API key revoked" });
  return (
    <RoleGate least="operator">
      <Confirm
        trigger={<Button size="sm">Revoke</Button>}
        title={`Revoke the API key ••••${hint}?`}
        description="Within a second, every call with it gets a 401. This cannot be undone."
        action="Revoke API key"
        danger
        onSubmit={() => revoke.mutateAsync({ id })}
      />
    </RoleGate>
  );
}

"use client";

import { KeyRound, Plus } from "lucide-react";
import { ApiKeyTable } from "@/components/api-keys/table";
import { readTerms, TermsFields } from "@/components/api-keys/terms";
import type { Scopes } from "@/components/api-keys/types";
import { useApis, useCan, useOpsList, useOpsMutation } from "@/components/ops";
import { Button, Card, Dialog, Empty, Field, Input, SecretForm } from "@/components/ui";
import type { OfCustomer } from "./types";

export function ApiKeys({ customer: { id, api } }: OfCustomer) {
  const list = useOpsList("GET /customers/:id/api-keys", { id, limit: 10 });
  const { own_credentials: ownCredentials, scopes = [] } = useApis().find(({ name }) => name === api) ?? {};
  const canChange = useCan("operator");
  const writes = {
    update: useOpsMutation("PATCH /api-keys/:id", { success: "API key saved" }).mutateAsync,
    roll: useOpsMutation("POST /api-keys/:id/roll").mutateAsync,
    revoke: useOpsMutation("DELETE /api-keys/:id", { success: "API key revoked" }).mutateAsync,
  };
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
    <Card title="API keys" flush actions={canChange && !ownCredentials && <NewApiKey id={id} scopes={scopes} />}>
      <ApiKeyTable label="API keys" {...{ list, scopes, empty }} writes={canChange ? writes : undefined} />
    </Card>
  );
}

function NewApiKey({ id, scopes }: { id: string; scopes: Scopes }) {
  const create = useOpsMutation("POST /customers/:id/api-keys");
  const trigger = (
    <Button size="sm" icon={Plus}>
      New API key
    </Button>
  );
  return (
    <Dialog trigger={trigger} title="New API key">
      {(close) => (
        <SecretForm
          label="API key"
          action="Create API key"
          close={close}
          create={async (values) =>
            create.mutateAsync({ id, ...readTerms(values), secret: values.secret?.trim() || undefined })
          }
        >
          <TermsFields scopes={scopes} />
          <Field
            label="Existing secret"
            hint="Optional: import one that the customer has. Left empty, a new one is made."
          >
            <Input name="secret" maxLength={4096} />
          </Field>
        </SecretForm>
      )}
    </Dialog>
  );
}

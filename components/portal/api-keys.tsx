"use client";

import { KeyRound, Plus } from "lucide-react";
import { ApiKeyTable } from "@/components/api-keys/table";
import { readTerms, TermsFields } from "@/components/api-keys/terms";
import { Button, Card, Dialog, Empty, Page, SecretForm } from "@/components/ui";
import { useList, useVisit, useWrite } from "./data";

export function ApiKeys() {
  const { scopes } = useVisit().api;
  const active = useList("GET /api-keys", { active: true });
  const ended = useList("GET /api-keys", { active: false, limit: 10 });
  const create = useWrite("POST /api-keys").mutateAsync;
  const writes = {
    update: useWrite("PATCH /api-keys/:id", { success: "API key saved" }).mutateAsync,
    roll: useWrite("POST /api-keys/:id/roll").mutateAsync,
    revoke: useWrite("DELETE /api-keys/:id", { success: "API key revoked" }).mutateAsync,
  };
  const trigger = (
    <Button variant="primary" icon={Plus}>
      New API key
    </Button>
  );
  const actions = (
    <Dialog trigger={trigger} title="New API key">
      {(close) => (
        <SecretForm
          label="API key"
          action="Create API key"
          close={close}
          create={async (values) => create(readTerms(values))}
        >
          <TermsFields scopes={scopes} />
        </SecretForm>
      )}
    </Dialog>
  );
  const empty = (
    <Empty icon={KeyRound} title="No active API keys">
      Create one to call the API.
    </Empty>
  );
  return (
    <Page
      title="API keys"
      description="Give each of your systems a key of its own. Rolling one replaces it with no downtime."
      actions={actions}
    >
      <ApiKeyTable label="API keys" list={active} {...{ scopes, writes, empty }} />
      {!!ended.rows?.length && (
        <Card title="Expired and revoked" flush>
          <ApiKeyTable label="Expired and revoked" list={ended} scopes={scopes} />
        </Card>
      )}
    </Page>
  );
}

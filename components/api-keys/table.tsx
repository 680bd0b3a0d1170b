"use client";

import { Pencil, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  Badge,
  Button,
  type Column,
  Confirm,
  DataTable,
  Dialog,
  IconButton,
  IdLink,
  type List,
  OverlapField,
  SecretForm,
  Time,
} from "@/components/ui";
import { readTerms, TermsFields } from "./terms";
import type { ApiKey, ApiKeyWrites, Scopes } from "./types";

const nameOf = ({ name, hint }: ApiKey) => (name ? `“${name}”` : `••••${hint}`);
const muted = (text: string) => <span className="text-muted">{text}</span>;

function Standing({ status, expires_at, rolled_to }: ApiKey) {
  if (status !== "active") return <Badge>{status === "revoked" ? "Revoked" : "Expired"}</Badge>;
  if (!expires_at) return muted("No expiry");
  return (
    <span className="inline-flex items-center gap-2">
      <Time at={expires_at} relative />
      {rolled_to && <Badge tone="warn">Rolled</Badge>}
    </span>
  );
}

const COLUMNS: Column<ApiKey>[] = [
  {
    header: "API key",
    grow: true,
    cell: ({ id, name, hint }) => (
      <>
        <span className="block truncate font-medium">
          <IdLink id={id}>{name ?? undefined}</IdLink>
        </span>
        <code className="text-muted">••••{hint}</code>
      </>
    ),
  },
  {
    header: "Access",
    className: "whitespace-normal",
    cell: ({ scopes }) =>
      scopes === null ? (
        "Full"
      ) : scopes.length === 0 ? (
        muted("None")
      ) : (
        <span className="flex flex-wrap gap-1">
          {scopes.map((scope) => (
            <Badge key={scope} tone="info">
              {scope}
            </Badge>
          ))}
        </span>
      ),
  },
  { header: "Last used", cell: ({ last_used_at }) => (last_used_at ? <Time at={last_used_at} /> : muted("Never")) },
  { header: "Expires", cell: (apiKey) => <Standing {...apiKey} /> },
];

interface TableProps {
  label: string;
  list: List<ApiKey>;
  scopes: Scopes;
  /** Without these, nothing can be changed. */
  writes?: ApiKeyWrites;
  empty?: ReactNode;
}

export function ApiKeyTable({ scopes, writes, ...table }: TableProps) {
  // The dialog is the table's and not its row's: the row may leave the list while its new secret is on show.
  const [rolling, setRolling] = useState<ApiKey>();
  const actions = (apiKey: ApiKey) =>
    writes && apiKey.status === "active" ? (
      <span className="inline-flex gap-1 align-middle">
        <Confirm
          edit
          trigger={<IconButton size="sm" icon={Pencil} label={`Edit ${nameOf(apiKey)}`} />}
          title={`Edit the API key ${nameOf(apiKey)}`}
          description="A change applies within a second."
          action="Save"
          onSubmit={(values) => writes.update({ id: apiKey.id, ...readTerms(values) })}
        >
          <TermsFields apiKey={apiKey} scopes={scopes} />
        </Confirm>
        {!apiKey.rolled_to && (
          <Button size="sm" icon={RefreshCw} onClick={() => setRolling(apiKey)}>
            Roll
          </Button>
        )}
        <Confirm
          trigger={<Button size="sm">Revoke</Button>}
          title={`Revoke the API key ${nameOf(apiKey)}?`}
          description="Within a second, every call with it gets a 401. This cannot be undone."
          action="Revoke API key"
          danger
          onSubmit={() => writes.revoke({ id: apiKey.id })}
        />
      </span>
    ) : null;
  return (
    <>
      <DataTable {...table} columns={writes ? [...COLUMNS, { header: "", align: "right", cell: actions }] : COLUMNS} />
      {writes && rolling && (
        <Dialog
          title={`Roll the API key ${nameOf(rolling)}`}
          description="A new secret, with the same name, access and expiry."
          onClose={() => setRolling(undefined)}
        >
          {(close) => (
            <SecretForm
              label="API key"
              action="Roll API key"
              close={close}
              create={({ overlap_seconds }) =>
                writes.roll({ id: rolling.id, overlap_seconds: Number(overlap_seconds) })
              }
            >
              <OverlapField />
            </SecretForm>
          )}
        </Dialog>
      )}
    </>
  );
}

"use client";

import { useState } from "react";
import { StoredBodies } from "@/components/operations/bodies";
import { CallsCard } from "@/components/operations/calls";
import { Found } from "@/components/operations/found";
import { JobCard } from "@/components/operations/job";
import { LedgerCard } from "@/components/operations/ledger";
import { Story } from "@/components/operations/story";
import { CustomerLink, RoleGate, useOps } from "@/components/ops";
import {
  ButtonLink,
  Card,
  formatCount,
  IdLink,
  KeyValues,
  Money,
  Page,
  pagePath,
  Split,
  STATE_TONES,
  StateBadge,
  Time,
} from "@/components/ui";
import { Purge, Resolve } from "./actions";
import { Expiry, type Key, KeyName } from "./cells";
import { RecoveryCard } from "./recovery";

const BACK = { href: pagePath("idempotency-keys"), label: "Idempotency keys" };

export function KeyPage({ id }: { id: string }) {
  const [purging, setPurging] = useState(false);
  const query = useOps("GET /idempotency-keys/:id", { id }, { enabled: !purging });
  const calls = <ButtonLink href={pagePath("requests", { operation: id })}>Show this operation's requests</ButtonLink>;
  return (
    <Found query={query} back={BACK} title="Idempotency key" missing="No key leads to this operation" action={calls}>
      {(key) => (
        <Page
          back={BACK}
          title={
            <span className="font-medium">
              <KeyName operation={key} />
            </span>
          }
          badges={<StateBadge state={key.state} />}
          actions={
            <RoleGate least="operator">
              {key.state === "held" && <Resolve operation={key} />}
              {key.reserved === null && <Purge operation={key} onPurging={setPurging} />}
            </RoleGate>
          }
        >
          <Story
            of={key}
            tone={(key.status ?? 0) >= 500 && key.state === "completed" ? "bad" : STATE_TONES[key.state]}
          />
          <Split
            aside={
              <>
                <Details operation={key} />
                <LedgerCard operationId={key.id} api={key.api} ledger={key.ledger} />
                <JobCard job={key.job} />
              </>
            }
          >
            <RecoveryCard recovery={key.recovery} />
            <CallsCard file={key} all={pagePath("requests", { operation: key.id })} />
            <StoredBodies file={key} isHeld={key.state === "held"} />
          </Split>
        </Page>
      )}
    </Found>
  );
}

const Details = ({ operation: key }: { operation: Key }) => (
  <Card title="Details">
    <KeyValues
      items={{
        Operation: <IdLink full id={key.id} />,
        Customer: <CustomerLink id={key.customer_id} name={key.customer_name} />,
        API: key.api,
        Route: <code>{key.route}</code>,
        Reserved: Boolean(key.reserved) && <Money amount={key.reserved} api={key.api} />,
        Attempts: formatCount(key.attempts),
        Replays: formatCount(key.replays),
        Conflicts: formatCount(key.conflicts),
        "First used": <Time at={key.created_at} />,
        Resolved: key.resolved_at !== null && <Time at={key.resolved_at} />,
        Expires: <Expiry operation={key} />,
        "Scope hash": key.scope_hash !== null && <code className="text-muted">{key.scope_hash}</code>,
      }}
    />
  </Card>
);

"use client";

import { RefreshCw, Send, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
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
  showRefusal,
  Time,
} from "@/components/ui";
import type { OpsItem } from "@/lib/ops/types";
import { WEBHOOK_EVENTS } from "@/lib/ops/vocabulary";

export type Endpoint = Omit<OpsItem<"GET /customers/:id/webhooks">, "customer_id">;

/** The dashboard and the portal each make these changes through calls of their own. */
export interface WebhookWrites {
  update(args: { id: string; disabled: boolean }): Promise<unknown>;
  remove(args: { id: string }): Promise<unknown>;
  roll(args: { id: string; overlap_seconds: number }): Promise<{ secret?: string }>;
  test(args: { id: string }): Promise<unknown>;
  resend(args: { id: string }): Promise<unknown>;
}

/** The toasts for those changes. */
export const DONE = {
  update: { success: ({ disabled_at }: Endpoint) => (disabled_at ? "Endpoint disabled" : "Endpoint enabled") },
  remove: { success: "Endpoint deleted" },
  test: { success: "Test event queued" },
  resend: { success: "Sending it again" },
};

const COLUMNS: Column<Endpoint>[] = [
  {
    header: "URL",
    grow: true,
    className: "md:w-1/2",
    cell: ({ id, url, overlap_ends_at: overlap }) => (
      <>
        <IdLink id={id}>
          <code>{url}</code>
        </IdLink>
        {overlap && Date.parse(overlap) > Date.now() && (
          <span className="block text-muted text-xs">
            The old secret stops signing <Time at={overlap} relative />
          </span>
        )}
      </>
    ),
  },
  {
    header: "Events",
    className: "whitespace-normal",
    cell: ({ events }) => (events.length === WEBHOOK_EVENTS.length ? "All" : events.join(", ")),
  },
  {
    header: "Status",
    cell: ({ disabled_at }) => (
      <Badge tone={disabled_at ? "warn" : "good"}>{disabled_at ? "Disabled" : "Enabled"}</Badge>
    ),
  },
];

/** Each endpoint links to its deliveries. Without `writes`, nothing can be changed. */
export function EndpointTable({
  writes,
  ...table
}: {
  list: List<Endpoint>;
  writes?: WebhookWrites;
  empty: ReactNode;
}) {
  const actions = (endpoint: Endpoint) => writes && <Actions endpoint={endpoint} writes={writes} />;
  const columns: Column<Endpoint>[] = writes ? [...COLUMNS, { header: "", align: "right", cell: actions }] : COLUMNS;
  return <DataTable label="Webhook endpoints" columns={columns} {...table} />;
}

interface ActionProps {
  endpoint: Endpoint;
  writes: WebhookWrites;
}

function Actions({ endpoint, writes }: ActionProps) {
  const { id, url, disabled_at } = endpoint;
  return (
    <span className="-my-1 inline-flex gap-1 align-middle">
      <IconButton
        size="sm"
        icon={Send}
        label="Send a test event"
        disabled={!!disabled_at}
        onClick={() => writes.test({ id }).catch(showRefusal)}
      />
      <Dialog
        trigger={<IconButton size="sm" icon={RefreshCw} label="Roll the signing secret" />}
        title="Roll the signing secret"
        description={`Until the old secret stops, each delivery to ${url} carries both signatures.`}
      >
        {(close) => (
          <SecretForm
            label="signing secret"
            action="Roll secret"
            close={close}
            create={({ overlap_seconds }) => writes.roll({ id, overlap_seconds: Number(overlap_seconds) })}
          >
            <OverlapField />
          </SecretForm>
        )}
      </Dialog>
      <ToggleEndpoint endpoint={endpoint} writes={writes} />
      <Confirm
        trigger={<IconButton size="sm" icon={Trash2} label="Delete endpoint" />}
        title="Delete this endpoint?"
        description={`Nothing more is sent to ${url}, and deliveries that are waiting are cancelled.`}
        action="Delete endpoint"
        danger
        onSubmit={() => writes.remove({ id })}
      />
    </span>
  );
}

export function ToggleEndpoint({ endpoint: { id, url, disabled_at }, writes }: ActionProps) {
  return disabled_at ? (
    <Button size="sm" onClick={() => writes.update({ id, disabled: false }).catch(showRefusal)}>
      Enable
    </Button>
  ) : (
    <Confirm
      trigger={<Button size="sm">Disable</Button>}
      title="Disable this endpoint?"
      description={`What happens while it is disabled is never announced to ${url}. Deliveries that are waiting fail, and can be resent later.`}
      action="Disable endpoint"
      danger
      onSubmit={() => writes.update({ id, disabled: true })}
    />
  );
}

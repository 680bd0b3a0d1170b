"use client";

import { Plus, Trash2, Webhook } from "lucide-react";
import { type OpsItem, RoleGate, useOpsList, useOpsMutation } from "@/components/ops";
import {
  Badge,
  Button,
  Card,
  Checkbox,
  type Column,
  Confirm,
  DataTable,
  Dialog,
  Empty,
  Field,
  Form,
  IconButton,
  IdLink,
  Input,
  Secret,
} from "@/components/ui";
import { WEBHOOK_EVENTS } from "@/lib/ops/vocabulary";

type Endpoint = OpsItem<"GET /customers/:id/webhooks">;

const COLUMNS: Column<Endpoint>[] = [
  {
    header: "URL",
    grow: true,
    className: "md:w-1/2",
    cell: ({ id, url }) => (
      <IdLink id={id}>
        <code>{url}</code>
      </IdLink>
    ),
  },
  { header: "Events", cell: ({ events }) => (events.length === WEBHOOK_EVENTS.length ? "All" : events.join(", ")) },
  {
    header: "Status",
    cell: ({ disabled_at }) => (
      <Badge tone={disabled_at ? "warn" : "good"}>{disabled_at ? "Disabled" : "Enabled"}</Badge>
    ),
  },
  {
    header: "",
    align: "right",
    cell: (endpoint) => (
      <span className="-my-1 inline-flex gap-1 align-middle">
        <ToggleEndpoint endpoint={endpoint} />
        <DeleteEndpoint endpoint={endpoint} />
      </span>
    ),
  },
];

/** For a customer's page. Each endpoint links to its deliveries. */
export function Endpoints({ customerId }: { customerId: string }) {
  const list = useOpsList("GET /customers/:id/webhooks", { id: customerId });
  const add = (
    <RoleGate least="operator">
      <Dialog
        trigger={
          <Button size="sm" icon={Plus}>
            Add endpoint
          </Button>
        }
        title="Add a webhook endpoint"
      >
        {(close) => <NewEndpoint customerId={customerId} close={close} />}
      </Dialog>
    </RoleGate>
  );
  const empty = (
    <Empty icon={Webhook} title="No endpoints">
      Without one, this customer learns of its jobs by polling.
    </Empty>
  );
  return (
    <Card title="Webhook endpoints" actions={add} flush>
      <DataTable label="Webhook endpoints" columns={COLUMNS} list={list} empty={empty} />
    </Card>
  );
}

function NewEndpoint({ customerId, close }: { customerId: string; close(): void }) {
  const create = useOpsMutation("POST /customers/:id/webhooks");
  if (create.data) {
    return (
      <Form action="Done" onSubmit={close}>
        <Secret secret={create.data.secret} label="signing secret" />
      </Form>
    );
  }
  const submit = ({ url = "", ...ticked }: Record<string, string>) =>
    create.mutateAsync({ id: customerId, url, events: WEBHOOK_EVENTS.filter((event) => ticked[event]) });
  return (
    <Form action="Add endpoint" onCancel={close} onSubmit={submit}>
      <Field label="URL" hint="Its address must be public, unless its host is in webhooks.allowHosts.">
        <Input name="url" type="url" placeholder="https://example.com/webhooks" required />
      </Field>
      <fieldset>
        <legend className="mb-1 font-medium">Events</legend>
        {WEBHOOK_EVENTS.map((event) => (
          <Checkbox key={event} name={event} label={<code>{event}</code>} defaultChecked />
        ))}
      </fieldset>
    </Form>
  );
}

export function ToggleEndpoint({ endpoint: { id, url, disabled_at } }: { endpoint: Endpoint }) {
  const update = useOpsMutation("PATCH /webhooks/:id", {
    success: (endpoint) => (endpoint.disabled_at ? "Endpoint disabled" : "Endpoint enabled"),
  });
  return (
    <RoleGate least="operator">
      {disabled_at ? (
        <Button size="sm" busy={update.isPending} onClick={() => update.mutate({ id, disabled: false })}>
          Enable
        </Button>
      ) : (
        <Confirm
          trigger={<Button size="sm">Disable</Button>}
          title="Disable this endpoint?"
          description={`Jobs that end while it is disabled are never announced to ${url}. Deliveries that are waiting fail, and can be resent later.`}
          action="Disable endpoint"
          danger
          onSubmit={() => update.mutateAsync({ id, disabled: true })}
        />
      )}
    </RoleGate>
  );
}

function DeleteEndpoint({ endpoint: { id, url } }: { endpoint: Endpoint }) {
  const remove = useOpsMutation("DELETE /webhooks/:id", { success: "Endpoint deleted" });
  return (
    <RoleGate least="operator">
      <Confirm
        trigger={<IconButton size="sm" icon={Trash2} label="Delete endpoint" />}
        title="Delete this endpoint?"
        description={`Nothing more is sent to ${url}, and deliveries that are waiting are cancelled.`}
        action="Delete endpoint"
        danger
        onSubmit={() => remove.mutateAsync({ id })}
      />
    </RoleGate>
  );
}

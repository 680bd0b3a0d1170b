"use client";

import { Plus, Webhook } from "lucide-react";
import { useCan, useOpsList, useOpsMutation } from "@/components/ops";
import { Button, Card, Empty } from "@/components/ui";
import { WEBHOOK_EVENTS } from "@/lib/ops/vocabulary";
import { DONE, EndpointTable, type WebhookWrites } from "./endpoint-table";
import { NewEndpoint } from "./new-endpoint";

/** Undefined for someone who may only read. */
export function useWebhookWrites(): WebhookWrites | undefined {
  const writes = {
    update: useOpsMutation("PATCH /webhooks/:id", DONE.update).mutateAsync,
    remove: useOpsMutation("DELETE /webhooks/:id", DONE.remove).mutateAsync,
    roll: useOpsMutation("POST /webhooks/:id/roll").mutateAsync,
    test: useOpsMutation("POST /webhooks/:id/test", DONE.test).mutateAsync,
    resend: useOpsMutation("POST /webhook-deliveries/:id/resend", DONE.resend).mutateAsync,
  };
  return useCan("operator") ? writes : undefined;
}

/** For a customer's page. */
export function Endpoints({ customerId: id }: { customerId: string }) {
  const list = useOpsList("GET /customers/:id/webhooks", { id });
  const create = useOpsMutation("POST /customers/:id/webhooks");
  const writes = useWebhookWrites();
  const add = writes && (
    <NewEndpoint
      trigger={
        <Button size="sm" icon={Plus}>
          Add endpoint
        </Button>
      }
      hint="Its address must be public, unless its host is in webhooks.allowHosts."
      events={WEBHOOK_EVENTS}
      create={(endpoint) => create.mutateAsync({ id, ...endpoint })}
    />
  );
  const empty = (
    <Empty icon={Webhook} title="No endpoints">
      Without one, this customer learns of its jobs by polling.
    </Empty>
  );
  return (
    <Card title="Webhook endpoints" actions={add} flush>
      <EndpointTable {...{ list, writes, empty }} />
    </Card>
  );
}

"use client";

import { Plus, Webhook } from "lucide-react";
import {
  Button,
  Card,
  type Column,
  DataTable,
  Empty,
  FilterBar,
  type List,
  Loaded,
  optionsOf,
  Page,
  Time,
  useFilters,
} from "@/components/ui";
import { DELIVERY_COLUMNS } from "@/components/webhooks/delivery-columns";
import { DeliveryView, isOnItsWay } from "@/components/webhooks/delivery-view";
import { DONE, EndpointTable, type WebhookWrites } from "@/components/webhooks/endpoint-table";
import { NewEndpoint } from "@/components/webhooks/new-endpoint";
import { ACCOUNT_EVENTS, DELIVERY_STATUSES, WEBHOOK_EVENTS } from "@/lib/ops/vocabulary";
import { type Item, useList, useRead, useVisit, useWrite } from "./data";

type Delivery = Item<"GET /webhook-deliveries">;

const COLUMNS: Column<Delivery>[] = [
  ...DELIVERY_COLUMNS,
  { header: "Time", align: "right", cell: ({ created_at }) => <Time at={created_at} /> },
];

const useWrites = (): WebhookWrites => ({
  update: useWrite("PATCH /webhooks/:id", DONE.update).mutateAsync,
  remove: useWrite("DELETE /webhooks/:id", DONE.remove).mutateAsync,
  roll: useWrite("POST /webhooks/:id/roll").mutateAsync,
  test: useWrite("POST /webhooks/:id/test", DONE.test).mutateAsync,
  resend: useWrite("POST /webhook-deliveries/:id/resend", DONE.resend).mutateAsync,
});

export function Webhooks() {
  const filters = useFilters(["status", "endpoint"]);
  const endpoints = useList("GET /webhooks");
  const deliveries = useList("GET /webhook-deliveries", filters.values, { refreshMs: 3000 });
  const add = (
    <NewEndpoint
      trigger={
        <Button variant="primary" icon={Plus}>
          Add endpoint
        </Button>
      }
      hint="Its address must be public."
      events={useVisit().features.jobs ? WEBHOOK_EVENTS : ACCOUNT_EVENTS}
      create={useWrite("POST /webhooks").mutateAsync}
    />
  );
  const none = (
    <Empty icon={Webhook} title="No endpoints">
      Add one to be told of events as they happen.
    </Empty>
  );
  const urls = endpoints.rows?.map(({ id, url }) => ({ value: id, label: url })) ?? [];
  return (
    <Page
      title="Webhooks"
      description="Events are signed as Standard Webhooks, and sent again until your endpoint answers with a 2xx."
      actions={add}
    >
      <Card title="Endpoints" flush>
        <EndpointTable list={endpoints} writes={useWrites()} empty={none} />
      </Card>
      <Card
        title="Deliveries"
        flush
        actions={
          <FilterBar
            filters={filters}
            fields={[
              { name: "status", options: optionsOf(DELIVERY_STATUSES) },
              { name: "endpoint", options: urls },
            ]}
          />
        }
      >
        <Deliveries
          list={deliveries}
          empty={filters.active ? "No delivery matches these filters" : "Nothing has been sent yet"}
        />
      </Card>
    </Page>
  );
}

export function Deliveries({ list, empty }: { list: List<Delivery>; empty?: string }) {
  const panel = { title: "Webhook delivery", render: (id: string) => <Panel id={id} /> };
  return (
    <DataTable label="Webhook deliveries" columns={COLUMNS} list={list} panel={panel} empty={<Empty title={empty} />} />
  );
}

function Panel({ id }: { id: string }) {
  const query = useRead("GET /webhook-deliveries/:id", { id }, { refreshMs: 1000, refreshWhile: isOnItsWay });
  const writes = useWrites();
  return <Loaded query={query}>{(delivery) => <DeliveryView delivery={delivery} writes={writes} />}</Loaded>;
}

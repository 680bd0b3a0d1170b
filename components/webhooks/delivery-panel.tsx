"use client";

import { CustomerLink, useOps } from "@/components/ops";
import { Loaded } from "@/components/ui";
import { DeliveryView, isOnItsWay } from "./delivery-view";
import { useWebhookWrites } from "./endpoints";

export function DeliveryPanel({ id }: { id: string }) {
  const query = useOps("GET /webhook-deliveries/:id", { id }, { refreshMs: 1000, refreshWhile: isOnItsWay });
  const writes = useWebhookWrites();
  return (
    <Loaded query={query}>
      {(delivery) => <DeliveryView {...{ delivery, writes }} customer={<CustomerLink id={delivery.customer_id} />} />}
    </Loaded>
  );
}

"use client";

import { Send } from "lucide-react";
import type { ReactNode } from "react";
import {
  Button,
  Callout,
  Card,
  CodeBlock,
  formatSpan,
  IdLink,
  JsonView,
  KeyValues,
  StatusCode,
  showRefusal,
  Timeline,
  TimelineItem,
} from "@/components/ui";
import type { Delivery } from "./delivery-columns";
import { DeliveryBadge } from "./delivery-status";
import { type Endpoint, ToggleEndpoint, type WebhookWrites } from "./endpoint-table";

export const isOnItsWay = ({ status }: Delivery) => status === "pending" || status === "sending";

interface ViewProps {
  delivery: Delivery & { endpoint: Endpoint | null; event?: unknown; result_omitted?: boolean };
  customer?: ReactNode;
  /** Without these, nothing can be changed. */
  writes?: WebhookWrites;
}

export function DeliveryView({ delivery, customer, writes }: ViewProps) {
  const { id, status, endpoint } = delivery;
  const resend = writes && endpoint?.disabled_at === null && (
    <Button size="sm" icon={Send} busy={status === "sending"} onClick={() => writes.resend({ id }).catch(showRefusal)}>
      {status === "pending" ? "Send now" : "Resend"}
    </Button>
  );
  return (
    <>
      <KeyValues
        items={{
          Status: <DeliveryBadge status={delivery.status} />,
          Event: <code>{delivery.type}</code>,
          "Event ID": <IdLink id={delivery.event_id} full />,
          Endpoint: <code>{delivery.url}</code>,
          Customer: customer,
          Job: delivery.job_id !== null && <IdLink id={delivery.job_id} />,
        }}
      />
      {delivery.endpoint === null && <Callout tone="neutral">The endpoint has been deleted.</Callout>}
      {delivery.endpoint?.disabled_at && (
        <Callout
          tone="warn"
          title="The endpoint is disabled"
          action={writes && <ToggleEndpoint endpoint={delivery.endpoint} writes={writes} />}
        >
          Its receiver answered 410, or someone disabled it. Nothing is sent to it.
        </Callout>
      )}
      <Card title="Attempts" actions={resend}>
        <Attempts delivery={delivery} />
      </Card>
      <Card title="Body" description="Values whose names look secret are masked here.">
        {delivery.result_omitted && (
          <Callout tone="neutral">The job's result is in what is sent, but is too large to show.</Callout>
        )}
        <JsonView value={delivery.event} label="body" />
      </Card>
    </>
  );
}

function Attempts({ delivery }: { delivery: Delivery }) {
  const { attempts, next_attempt_at: next } = delivery;
  return (
    <Timeline label="Delivery attempts">
      <TimelineItem title={delivery.job_id ? "The job ended" : "The event was queued"} at={delivery.created_at} />
      {delivery.attempt_log.map(({ number, node, started_at, duration_ms, status, error, answer }) => (
        <TimelineItem
          key={number}
          tone={error ? "bad" : "good"}
          at={started_at}
          title={
            <>
              Attempt {number} {status !== null && <StatusCode status={status} />}
            </>
          }
        >
          {error && <p className="text-ink">{error}</p>}
          {error && answer && <CodeBlock text={answer} label="answer" className="max-h-32" />}
          <p className="text-xs">
            Took {formatSpan(duration_ms)}
            {node && (
              <>
                {" "}
                from <code>{node}</code>
              </>
            )}
          </p>
        </TimelineItem>
      ))}
      {delivery.status === "sending" && <TimelineItem title={`Attempt ${attempts + 1} is being sent`} tone="busy" />}
      {next && <TimelineItem title={`Attempt ${attempts + 1} is due`} tone="warn" at={next} />}
    </Timeline>
  );
}

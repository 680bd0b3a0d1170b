"use client";

import { Send } from "lucide-react";
import { CustomerLink, type OpsOutput, RoleGate, useOps, useOpsMutation } from "@/components/ops";
import {
  Button,
  Callout,
  Card,
  CodeBlock,
  formatSpan,
  IdLink,
  JsonView,
  KeyValues,
  Loaded,
  StatusCode,
  Timeline,
  TimelineItem,
} from "@/components/ui";
import { DeliveryBadge } from "./delivery-status";
import { ToggleEndpoint } from "./endpoints";

type Delivery = OpsOutput<"GET /webhook-deliveries/:id">;

const isOnItsWay = ({ status }: Delivery) => status === "pending" || status === "sending";

export function DeliveryPanel({ id }: { id: string }) {
  const query = useOps("GET /webhook-deliveries/:id", { id }, { refreshMs: 1000, refreshWhile: isOnItsWay });
  return (
    <Loaded query={query}>
      {(delivery) => (
        <>
          <KeyValues
            items={{
              Status: <DeliveryBadge status={delivery.status} />,
              Event: <code>{delivery.type}</code>,
              "Event ID": <IdLink id={delivery.event_id} full />,
              Endpoint: <code>{delivery.url}</code>,
              Customer: <CustomerLink id={delivery.customer_id} />,
              Job: <IdLink id={delivery.job_id} />,
            }}
          />
          {delivery.endpoint === null && <Callout tone="neutral">The endpoint has been deleted.</Callout>}
          {delivery.endpoint?.disabled_at && (
            <Callout
              tone="warn"
              title="The endpoint is disabled"
              action={<ToggleEndpoint endpoint={delivery.endpoint} />}
            >
              Its receiver answered 410, or an operator disabled it. Nothing is sent to it.
            </Callout>
          )}
          <Card title="Attempts" actions={delivery.endpoint?.disabled_at === null && <Resend delivery={delivery} />}>
            <Attempts delivery={delivery} />
          </Card>
          <Card title="Body" description="Values whose names look secret are masked here.">
            <JsonView value={delivery.event} label="body" />
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Resend({ delivery: { id, status } }: { delivery: Delivery }) {
  const resend = useOpsMutation("POST /webhook-deliveries/:id/resend", { success: "Sending it again" });
  return (
    <RoleGate least="operator">
      <Button
        size="sm"
        icon={Send}
        busy={resend.isPending || status === "sending"}
        onClick={() => resend.mutate({ id })}
      >
        {status === "pending" ? "Send now" : "Resend"}
      </Button>
    </RoleGate>
  );
}

function Attempts({ delivery }: { delivery: Delivery }) {
  const { attempts, next_attempt_at: next } = delivery;
  return (
    <Timeline label="Delivery attempts">
      <TimelineItem title="The job ended" at={delivery.created_at} />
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
            Took {formatSpan(duration_ms)} from <code>{node}</code>
          </p>
        </TimelineItem>
      ))}
      {delivery.status === "sending" && <TimelineItem title={`Attempt ${attempts + 1} is being sent`} tone="busy" />}
      {next && <TimelineItem title={`Attempt ${attempts + 1} is due`} tone="warn" at={next} />}
    </Timeline>
  );
}

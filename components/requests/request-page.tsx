"use client";

import { Comparison } from "@/components/conflicts/comparison";
import { StoredBodies } from "@/components/operations/bodies";
import { CallsCard } from "@/components/operations/calls";
import { Found } from "@/components/operations/found";
import { JobCard } from "@/components/operations/job";
import { LedgerCard } from "@/components/operations/ledger";
import { UsageCard } from "@/components/operations/usage";
import { CustomerLink, type OpsOutput, useApis, useOps } from "@/components/ops";
import {
  Card,
  CodeBlock,
  CopyButton,
  formatSpan,
  IdLink,
  JsonView,
  KeyValues,
  Money,
  OutcomeBadge,
  Page,
  pagePath,
  Split,
  StateBadge,
  StatusCode,
  Time,
  VisibleText,
} from "@/components/ui";
import { Answer } from "./answer";
import { RequestLine } from "./cells";
import { LimitCard, WindowCard } from "./limit-card";

type Request = OpsOutput<"GET /requests/:id">;

const BACK = { href: pagePath("requests"), label: "Requests" };

export function RequestPage({ id }: { id: string }) {
  const query = useOps("GET /requests/:id", { id });
  return (
    <Found query={query} back={BACK} title="Request" missing="This request is not on record">
      {(request) => <Explained request={request} />}
    </Found>
  );
}

function Explained({ request }: { request: Request }) {
  const { status, limit, comparison, error, curl, outcome } = request;
  const badges = (
    <>
      {status !== null && <StatusCode status={status} />}
      <OutcomeBadge outcome={outcome} status={status} />
    </>
  );
  const aside = (
    <>
      <Details request={request} />
      <LedgerCard operationId={request.operation_id} api={request.api} ledger={request.ledger} />
      <JobCard job={request.job} />
      {limit && <LimitCard limit={limit} />}
    </>
  );
  return (
    <Page
      back={BACK}
      title={
        <span className="line-clamp-2 font-medium">
          <RequestLine request={request} />
        </span>
      }
      badges={badges}
    >
      <Answer request={request} />
      <Split aside={aside}>
        {comparison && (
          <Card flush title="What changed" description="The two requests that were sent with this idempotency key.">
            <Comparison request={request} />
          </Card>
        )}
        <UsageCard charge={request} api={request.api} />
        {limit?.window && <WindowCard request={request} window={limit.window} />}
        {request.operation_id && (
          <CallsCard
            file={request}
            all={pagePath("requests", { operation: request.operation_id })}
            current={request.id}
          />
        )}
        {error && outcome !== "cut" && (
          <Card title="Error" description="What the caller was told, with the code of the standard contract.">
            <JsonView label="error" value={{ ...error, detail: error.detail ?? undefined }} />
          </Card>
        )}
        <StoredBodies file={request} isHeld={request.operation?.state === "held"} />
        {curl && (
          <Card
            title="Send it again"
            description={
              curl.endsWith("@body")
                ? "Set API_KEY, and put the body in a file named body."
                : "Set API_KEY, and fill in any masked value."
            }
            actions={
              <CopyButton size="sm" text={curl}>
                Copy as curl
              </CopyButton>
            }
          >
            <CodeBlock label="command" text={curl} />
          </Card>
        )}
      </Split>
    </Page>
  );
}

function Details({ request }: { request: Request }) {
  const { operation, operation_id, key, api, duration_ms } = request;
  const refusedEarly = request.outcome === "rate_limited" || request.outcome === "rejected";
  const noKey = refusedEarly ? "None read before the refusal" : "No idempotency key";
  const routes = useApis().find(({ name }) => name === api)?.routes;
  const isMetered = routes?.some(({ route, metered }) => metered && route === request.route);
  const operationId = operation?.bound ? <IdLink id={operation_id} /> : <code>{operation_id}</code>;
  return (
    <Card title="Details">
      <KeyValues
        items={{
          ID: (
            <span className="inline-flex items-center gap-1">
              <code>{request.id}</code>
              <CopyButton text={request.id} label="Copy ID" className="-my-0.5" />
            </span>
          ),
          Time: <Time at={request.created_at} />,
          Took: duration_ms !== null && formatSpan(duration_ms),
          Customer: <CustomerLink id={request.customer_id} name={request.customer_name} />,
          "API key": request.api_key_id !== null && <IdLink id={request.api_key_id} />,
          API: api,
          Route: request.route && <code>{request.route}</code>,
          [request.usage !== null ? "Had reserved" : isMetered ? "Estimate" : "Price"]: request.price > 0 && (
            <Money amount={request.price} api={api} />
          ),
          Key: key === null ? <span className="text-muted">{noKey}</span> : <VisibleText text={key} />,
          Operation: operation_id !== null && (
            <span className="flex flex-wrap items-center gap-x-2">
              {operationId}
              {operation?.bound && <StateBadge state={operation.state} />}
            </span>
          ),
          From: request.address !== null && <code>{request.address}</code>,
        }}
      />
    </Card>
  );
}

"use client";

import { Comparison } from "@/components/conflicts/comparison";
import { CallsCard } from "@/components/operations/calls";
import { Found } from "@/components/operations/found";
import { UsageCard } from "@/components/operations/usage";
import { Answer } from "@/components/requests/answer";
import { Charged, RequestLine } from "@/components/requests/cells";
import {
  Card,
  formatSpan,
  IdLink,
  KeyValues,
  OutcomeBadge,
  Page,
  Split,
  StatusCode,
  Time,
  VisibleText,
} from "@/components/ui";
import { type Output, portalPage, useApiKeyNames, useRead } from "./data";
import { RetryBug } from "./retry-bugs";

type Request = Output<"GET /requests/:id">;

export function RequestPage({ id }: { id: string }) {
  const query = useRead("GET /requests/:id", { id });
  const back = { href: portalPage("requests"), label: "Requests" };
  return (
    <Found query={query} back={back} title="Request" missing="This request is not on record">
      {(request) => {
        const { status, outcome, diff, error, retry_bug: bug, operation_id: operation } = request;
        const title = (
          <span className="line-clamp-2 font-medium">
            <RequestLine request={request} />
          </span>
        );
        const badges = (
          <>
            {status !== null && <StatusCode status={status} />}
            <OutcomeBadge outcome={outcome} status={status} />
          </>
        );
        const cards = [
          diff && (
            <Card
              key="diff"
              flush
              title="What changed"
              description="Between the two requests with this idempotency key."
            >
              <Comparison request={{ ...request, comparison: diff.map((field) => ({ ...field, changed: true })) }} />
            </Card>
          ),
          Object.keys(request.usage ?? {}).length > 0 && <UsageCard key="usage" charge={request} api={request.api} />,
          error && outcome !== "cut" && (
            <Card key="error" title="The error that was sent">
              <KeyValues items={{ Kind: <code>{error.code}</code>, Message: error.message }} />
            </Card>
          ),
          operation && request.timeline.length > 1 && (
            <CallsCard key="calls" file={request} current={request.id} all={portalPage("requests", { operation })} />
          ),
        ].filter(Boolean);
        return (
          <Page back={back} title={title} badges={badges}>
            <Answer request={request} />
            {bug && <RetryBug bug={bug} example={[bug.repeated_request_id, "See the earlier call"]} />}
            {cards.length > 0 ? (
              <Split aside={<Details request={request} />}>{cards}</Split>
            ) : (
              <Details request={request} />
            )}
          </Page>
        );
      }}
    </Found>
  );
}

function Details({ request }: { request: Request }) {
  const { key, duration_ms, api_key_id, job_id, route } = request;
  const apiKey = useApiKeyNames().find(({ value }) => value === api_key_id);
  return (
    <Card title="Details">
      <KeyValues
        items={{
          ID: <IdLink id={request.id} full />,
          Time: <Time at={request.created_at} />,
          Took: duration_ms !== null && formatSpan(duration_ms),
          Route: route !== null && <code>{route}</code>,
          Charged: <Charged request={request} />,
          "Idempotency key": key !== null && <VisibleText text={key} />,
          "API key": api_key_id !== null && <IdLink id={api_key_id}>{apiKey?.label}</IdLink>,
          Job: job_id !== null && <IdLink id={job_id} />,
        }}
      />
    </Card>
  );
}

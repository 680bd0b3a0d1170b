"use client";

import { CustomerLink, useOps } from "@/components/ops";
import { ButtonLink, Card, IdLink, KeyValues, Loaded, pagePath } from "@/components/ui";
import { AdmittedChart, RefusalChart } from "./charts";
import { describeLimit, subjectOf, Used } from "./columns";

/** One customer's pool, now and over time. */
export function PoolPanel({ id, range }: { id: string; range: { since?: string; until?: string } }) {
  const subject = subjectOf(id);
  const { customer, api_key, pool } = subject;
  const scope = { ...subject, ...range };
  const history = useOps("GET /usage/history", scope, { refreshMs: 15_000 });
  const counters = useOps("GET /usage", { customer, pool, limit: 200 }, { refreshMs: 3000 }).data?.data;
  const now =
    counters?.find(({ api_key_id }) => api_key_id === api_key) ?? counters?.find(({ api_key_id }) => !api_key_id);
  return (
    <>
      <Card>
        <KeyValues
          items={{
            Customer: <CustomerLink id={customer} />,
            "API key": api_key && <IdLink id={api_key} full />,
            Pool: <code>{pool}</code>,
            Plan: now?.plan,
            Limit: now && describeLimit(now),
            "Used now": now && <Used {...now} />,
          }}
        />
      </Card>
      <Loaded query={history}>
        {(data) => (
          <>
            <Card title="Admitted calls">
              <AdmittedChart history={data} limit={now?.window_seconds === 60 ? (now.limit ?? undefined) : undefined} />
            </Card>
            <Card title="Refused calls">
              <RefusalChart history={data} scope={scope} />
            </Card>
          </>
        )}
      </Loaded>
      <div className="flex flex-wrap gap-2">
        <ButtonLink href={pagePath("requests", scope)}>See its requests</ButtonLink>
        <ButtonLink href={pagePath("plans", { api: now?.api })}>See the plan's limits</ButtonLink>
      </div>
    </>
  );
}
